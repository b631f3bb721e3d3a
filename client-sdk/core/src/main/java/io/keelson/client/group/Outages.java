package io.keelson.client.group;

import io.keelson.client.KeelsonException;
import io.keelson.client.Reason;
import io.keelson.client.session.ClusterSession;

/** Tells the failures that pass by themselves from those that need a change by the application. */
final class Outages {
    private Outages() {}

    /** A wrong address must not go unnoticed, so a cluster that has never answered is not waited for. On the loop. */
    static boolean areWorthWaitingOut(KeelsonException failure, ClusterSession session) {
        return explain(failure) && (failure.reason() != Reason.UNREACHABLE || session.hasEverAnswered());
    }

    static boolean explain(KeelsonException failure) {
        return switch (failure.reason()) {
            case UNREACHABLE,
                    NO_QUORUM,
                    NO_LEADER,
                    NOT_ENOUGH_REPLICAS,
                    UNAVAILABLE,
                    TIMED_OUT,
                    COORDINATOR_UNAVAILABLE,
                    OFFSETS_PENDING,
                    INSTANCE_ID_IN_USE -> true;
            default -> false;
        };
    }
}
