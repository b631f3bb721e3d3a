package io.keelson.client.group;

import io.keelson.client.KeelsonException;

/** Tells the failures that pass by themselves from those that need a change by the application. */
final class Outages {
    private Outages() {}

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
