package io.keelson.client.group;

import io.keelson.client.KeelsonException;
import io.keelson.client.Reason;
import io.keelson.client.session.ClusterSession;
import java.util.EnumSet;
import java.util.Set;

/** Tells the failures that pass by themselves from those that need a change by the application. */
final class Outages {
    /** Of a client that is new. For one that has been served they are outages. */
    private static final Set<Reason> MISTAKES = EnumSet.of(Reason.UNREACHABLE, Reason.TLS_FAILED, Reason.LOGIN_FAILED);

    private Outages() {}

    /** A wrong address must not go unnoticed, so a cluster that has never answered is not waited for. On the loop. */
    static boolean areWorthWaitingOut(KeelsonException failure, ClusterSession session) {
        return explain(failure) && (!MISTAKES.contains(failure.reason()) || session.hasEverAnswered());
    }

    static boolean explain(KeelsonException failure) {
        return switch (failure.reason()) {
            case UNREACHABLE,
                    TLS_FAILED,
                    LOGIN_FAILED,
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
