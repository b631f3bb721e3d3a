package io.keelson.replication;

import io.keelson.proto.peer.v1.FollowerMessage;
import io.keelson.proto.peer.v1.Probe;
import io.keelson.proto.v1.EpochEnd;
import io.keelson.replication.log.Positions;
import io.keelson.replication.log.ReplicaLog;
import java.util.Optional;

/** What a leader concludes from where a follower says its log ends. */
final class Reconciliation {
    private Reconciliation() {}

    /** What the follower must do before it can be sent batches, or empty if its log is a prefix of the leader's. */
    static Optional<Probe.Builder> next(ReplicaLog log, FollowerMessage report) {
        EpochEnd position = report.getPosition();
        if (position.getEndOffset() < log.firstOffset() || restsOnLostRecords(log, report)) {
            return Optional.of(Probe.newBuilder()
                    .setBaseline(log.baseline())
                    .setOrigin(log.epochs().originAt(log.firstOffset())));
        }
        if (!holds(log, position)) {
            return Optional.of(
                    Probe.newBuilder().setDivergence(log.epochs().endOf(position.getEpoch(), log.endOffset())));
        }
        long agreedEndOffset = log.epochs().agreesUpTo(report.getLossesList(), position.getEndOffset());
        if (agreedEndOffset < position.getEndOffset()) {
            return Optional.of(
                    Probe.newBuilder().setDivergence(position.toBuilder().setEndOffset(agreedEndOffset)));
        }
        return lacksBaseline(log, position, report.getBaseline())
                ? Optional.of(Probe.newBuilder().setBaseline(log.baseline()))
                : Optional.empty();
    }

    /** Whether the batches that come next may have been thinned, with nothing on the follower to stand in for them. */
    static boolean lacksBaseline(ReplicaLog log, EpochEnd position, EpochEnd followersBaseline) {
        EpochEnd own = log.baseline().getPosition();
        return Positions.isBefore(position, own) && Positions.isBefore(followersBaseline, own);
    }

    /**
     * Compaction removes a record in favour of a later one, up to the baseline. If an unclean election has lost the
     * later one, even a follower whose batches all agree with the leader's may be missing a key.
     */
    private static boolean restsOnLostRecords(ReplicaLog log, FollowerMessage report) {
        EpochEnd baseline = report.getBaseline();
        // A batch of a later epoch shows that some leader since has accepted the log as it is.
        return report.getPosition().getEpoch() <= baseline.getEpoch()
                && !holds(log, baseline)
                && !baseline.equals(log.baseline().getPosition());
    }

    private static boolean holds(ReplicaLog log, EpochEnd position) {
        EpochEnd own = log.epochs().endOf(position.getEpoch(), log.endOffset());
        return own.getEpoch() == position.getEpoch() && own.getEndOffset() >= position.getEndOffset();
    }
}
