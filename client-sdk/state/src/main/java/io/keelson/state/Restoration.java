package io.keelson.state;

import io.keelson.client.TopicPartition;
import io.keelson.client.threaded.Deadline;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Watches one store's copy follow its changelog, and tells the log and the listener. */
final class Restoration implements Follower.Observer {
    private static final Logger LOG = LoggerFactory.getLogger(Restoration.class);
    private static final Duration REPORT_INTERVAL = Duration.ofSeconds(1);

    private final Copy copy;
    private final String store;
    private final TopicPartition changelog;
    private final Follower follower;
    private final RestoreListener listener;
    private Deadline nextReport = Deadline.after(Duration.ZERO);
    private long startOffset;
    private long records;
    private long reportedOffset = -1;
    private boolean isDone;
    private @Nullable Goal goal;

    /** Empty until a leader has said where the restore ends. */
    private OptionalLong endOffset = OptionalLong.empty();

    Restoration(CachedStore<?, ?> store, Follower follower, RestoreListener listener) {
        this.copy = store.copy;
        this.store = store.definition().name();
        this.changelog = store.changelog();
        this.follower = follower;
        this.listener = listener;
        this.startOffset = offset();
    }

    TopicPartition changelog() {
        return changelog;
    }

    void follow() {
        follower.follow(List.of(changelog), copy, this);
    }

    /** What the copy holds now is no part of the next restore. */
    void countFromHere() {
        startOffset = offset();
        records = 0;
    }

    void forgetEnd() {
        goal = null;
        endOffset = OptionalLong.empty();
        isDone = false;
    }

    /**
     * Reports what is due, and returns whether the copy has reached an end that was asked for since the last was
     * forgotten.
     */
    boolean advance() {
        if (isDone) {
            return true;
        }
        goal = goal != null ? goal : follower.goalIn(changelog);
        if (endOffset.isEmpty()) {
            endOffset = goal.offset();
            if (endOffset.isEmpty()) {
                return false;
            }
            nextReport = Deadline.after(REPORT_INTERVAL);
            LOG.info(
                    "Restoring {} from offset {} to {} of its changelog.",
                    copy.name(),
                    startOffset,
                    endOffset.getAsLong());
            listener.onRestoreStart(progress());
        }
        isDone = goal.isReached();
        if (isDone) {
            LOG.info("Restored {} with {} records.", copy.name(), records);
            listener.onRestoreEnd(progress());
        } else if (isReportDue()) {
            boolean isHeldBack = follower.lag(changelog).orElse(1) == 0;
            LOG.info(
                    "Restoring {}: at offset {} of {}{}.",
                    copy.name(),
                    offset(),
                    endOffset.getAsLong(),
                    isHeldBack ? ", where an earlier owner's transaction has yet to end" : "");
            listener.onRestoreProgress(progress());
        }
        return isDone;
    }

    void reportAsStandby() {
        if (follower.lag(changelog).orElse(1) > 0) {
            return;
        }
        countFromHere();
        if (offset() != reportedOffset && isReportDue()) {
            reportedOffset = offset();
            listener.onStandbyCaughtUp(store, changelog.partition(), reportedOffset);
        }
    }

    @Override
    public void onRebuild(RebuildCause cause) {
        countFromHere();
        forgetEnd();
        listener.onRebuild(store, changelog.partition(), cause);
    }

    @Override
    public void onApplied(List<Entry> changes) {
        records += changes.size();
    }

    private boolean isReportDue() {
        boolean isDue = nextReport.hasPassed();
        nextReport = isDue ? Deadline.after(REPORT_INTERVAL) : nextReport;
        return isDue;
    }

    private long offset() {
        return copy.offsetIn(changelog.partition());
    }

    private RestoreProgress progress() {
        return new RestoreProgress(
                store, changelog.partition(), startOffset, offset(), endOffset.orElseThrow(), records);
    }
}
