package io.keelson.replication;

import io.keelson.model.Limits;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.PartitionRequest;
import io.keelson.proto.peer.v1.ReportDamage;
import io.keelson.replication.log.LogFault;
import org.jspecify.annotations.Nullable;

/**
 * A replica's way back from a faulty log. It may discard the log only when two things hold. The controller must have
 * stopped relying on it in a later leader epoch than any that it acknowledged in, so that no proposal still under way
 * can put it back in the ISR. And another replica must be leading, so that there is a healthy copy to fetch, unless a
 * salvaged one is waiting.
 */
final class Repair {
    private static final long FIRST_RETRY_MILLIS = 1000;
    private static final long LONGEST_RETRY_MILLIS = 60_000;

    private @Nullable LogFault fault;
    private int faultEpoch;
    private long notBeforeMillis;
    private long delayMillis;

    /** The fault that keeps the replica offline, until its log is being replaced. */
    @Nullable
    LogFault fault() {
        return fault;
    }

    void onFault(LogFault cause, Assignment assignment, long nowMillis) {
        fault = cause;
        faultEpoch = assignment.leaderEpoch();
        notBeforeMillis = nowMillis + delayMillis;
        // A disk that keeps failing should not be given the whole partition again and again.
        delayMillis = Math.min(Math.max(delayMillis * 2, FIRST_RETRY_MILLIS), LONGEST_RETRY_MILLIS);
    }

    void onInSync() {
        delayMillis = 0;
    }

    PartitionRequest.@Nullable Builder request(Assignment assignment) {
        if (fault == null || isReleased(assignment)) {
            return null;
        }
        return PartitionRequest.newBuilder()
                .setReportDamage(ReportDamage.newBuilder()
                        .setDescription(UserText.shorten(fault.description(), Limits.MAX_DAMAGE_CHARS)));
    }

    /** Says whether to replace the log now, once for each fault. */
    boolean begin(Assignment assignment, long nowMillis) {
        if (fault == null || !isReleased(assignment) || nowMillis < notBeforeMillis) {
            return false;
        }
        if (!assignment.hasLeader() && fault.kind() != LogFault.Kind.SALVAGED) {
            return false;
        }
        fault = null;
        return true;
    }

    private boolean isReleased(Assignment assignment) {
        return assignment.leaderEpoch() > faultEpoch && assignment.standing() == Assignment.Standing.OUT_OF_SYNC;
    }
}
