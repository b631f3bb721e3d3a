package io.keelson.log;

import com.codahale.metrics.Counter;
import io.keelson.loop.Deferred;
import io.keelson.loop.Loop;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import java.util.Comparator;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * Gives the logs of a node their turns at compaction: one at a time, so that memory and disk traffic are bounded, and
 * the dirtiest first. Any thread may call it; the queue is owned by the store's loop.
 */
final class Cleaner {
    /** Waiting this long counts as much as being wholly dirty, so that no log waits for ever. */
    private static final double PATIENCE_MILLIS = 600_000;

    private record Applicant(double priority, long order, Runnable grant) {}

    private final Loop loop;
    private final Counter waitingCount;
    private final int bufferBytes;
    private final long bytesPerSecond;
    private final long backoffMillis;
    private final Deferred choice;
    private final Queue<Applicant> waiting = new PriorityQueue<>(
            Comparator.comparingDouble(Applicant::priority).reversed().thenComparingLong(Applicant::order));

    private long applications;
    private boolean isTaken;

    Cleaner(Loop loop, Settings nodeSettings, Counter waitingCount) {
        this.loop = loop;
        this.waitingCount = waitingCount;
        this.bufferBytes = nodeSettings.get(NodeSettings.LOG_CLEANER_DEDUPE_BUFFER_SIZE);
        this.bytesPerSecond = nodeSettings.get(NodeSettings.LOG_CLEANER_IO_MAX_BYTES_PER_SECOND);
        this.backoffMillis = nodeSettings.get(NodeSettings.LOG_CLEANER_BACKOFF_MS);
        this.choice = new Deferred(loop, this::choose);
    }

    int bufferBytes() {
        return bufferBytes;
    }

    /** How long moving this many bytes must take. */
    long nanosFor(long bytes) {
        return (long) (bytes * 1e9 / bytesPerSecond);
    }

    long backoffMillis() {
        return backoffMillis;
    }

    /** Runs the task on the log's loop when its turn has come. The log must then {@link #release} it. */
    void apply(double dirtyRatio, Loop owner, Runnable onTurn) {
        loop.execute(() -> {
            waiting.add(new Applicant(
                    dirtyRatio - loop.nowMillis() / PATIENCE_MILLIS, applications++, () -> owner.execute(onTurn)));
            waitingCount.inc();
            choice.request();
        });
    }

    void release() {
        loop.execute(() -> {
            isTaken = false;
            choice.request();
        });
    }

    private void choose() {
        if (!isTaken && !waiting.isEmpty()) {
            isTaken = true;
            waitingCount.dec();
            waiting.remove().grant.run();
        }
    }
}
