package io.keelson.log;

import com.codahale.metrics.Histogram;
import io.keelson.log.redo.Patch;
import io.keelson.log.redo.RedoLog;
import io.keelson.loop.Deferred;
import io.keelson.loop.Loop;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.OptionalLong;
import java.util.Set;

/**
 * Commits the small groups of one loop's logs together: one job writes each to its segment, and all of them to the redo
 * log. One such job is in flight at a time, and what arrives meanwhile forms the next. Owned by that loop.
 */
final class SharedCommits {
    /** Beyond this, writing a group twice costs more than a sync of its own. */
    private static final int MAX_GROUP_BYTES = 192 << 10;

    /** One log's part. */
    interface Member {
        /** Runs on a disk thread. */
        Patch write() throws IOException;

        /** Takes the sequence of the frame that holds the patch. If there is none, the log must force its segment. */
        void onWritten(OptionalLong sequence);

        void onFailed(IOException cause);
    }

    private final RedoLog redo;
    private final DiskJobs jobs;
    private final Histogram sharers;
    private final Deferred start;
    private final Set<Runnable> waiting = new LinkedHashSet<>();
    private List<Member> members = new ArrayList<>();
    private long gatheredBytes;
    private boolean isInFlight;

    SharedCommits(Loop loop, RedoLog redo, DiskJobs jobs, Histogram sharers) {
        this.redo = redo;
        this.jobs = jobs;
        this.sharers = sharers;
        this.start = new Deferred(loop, this::start);
    }

    boolean suits(long groupBytes) {
        return groupBytes <= Math.min(MAX_GROUP_BYTES, redo.maxAppendBytes() - Patch.MAX_OVERHEAD_BYTES);
    }

    /** Whether such a group may join now. If not, it can go on growing until its log is called back. */
    boolean admits(long groupBytes, Runnable retry) {
        if (!isInFlight && gatheredBytes + groupBytes + Patch.MAX_OVERHEAD_BYTES <= redo.maxAppendBytes()) {
            return true;
        }
        waiting.add(retry);
        return false;
    }

    /** Requires a group that has just been admitted. */
    void join(Member member, long groupBytes) {
        members.add(member);
        gatheredBytes += groupBytes + Patch.MAX_OVERHEAD_BYTES;
        start.request();
    }

    private void start() {
        List<Member> group = members;
        members = new ArrayList<>();
        gatheredBytes = 0;
        isInFlight = true;

        jobs.runSafe(() -> commit(group), this::finish);
    }

    /** Runs on a disk thread, and returns what to tell each member. */
    private List<Runnable> commit(List<Member> group) {
        List<Runnable> outcomes = new ArrayList<>(group.size());
        List<Member> written = new ArrayList<>(group.size());
        List<Patch> patches = new ArrayList<>(group.size());
        for (Member member : group) {
            try {
                patches.add(member.write());
                written.add(member);
            } catch (IOException cause) {
                outcomes.add(() -> member.onFailed(cause));
            }
        }
        OptionalLong sequence = patches.isEmpty() ? OptionalLong.empty() : redo.append(patches);
        sequence.ifPresent(any -> sharers.update(patches.size()));
        written.forEach(member -> outcomes.add(() -> member.onWritten(sequence)));
        return outcomes;
    }

    /** Those that waited go first, so that a full frame starves nobody. */
    private void finish(List<Runnable> outcomes) {
        isInFlight = false;
        List<Runnable> retries = List.copyOf(waiting);
        waiting.clear();
        retries.forEach(Runnable::run);
        outcomes.forEach(Runnable::run);
    }
}
