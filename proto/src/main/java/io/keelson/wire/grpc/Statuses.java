package io.keelson.wire.grpc;

import io.grpc.Metadata;
import io.grpc.Status;
import io.keelson.model.Refusal;

/** Says a refusal in gRPC's own terms. */
final class Statuses {
    private static final Metadata.Key<String> ERROR =
            Metadata.Key.of("keelson-error", Metadata.ASCII_STRING_MARSHALLER);

    private Statuses() {}

    static Status of(Refusal why) {
        Status status = switch (why.code()) {
            // Not UNAVAILABLE, which proxies and retry policies take as leave to send it again.
            case OUTCOME_UNKNOWN -> Status.UNKNOWN;
            case UNKNOWN_TOPIC -> Status.NOT_FOUND;
            case DUPLICATE_SEQUENCE -> Status.ALREADY_EXISTS;
            case OFFSET_OUT_OF_RANGE -> Status.OUT_OF_RANGE;
            case LOG_DIVERGED, CORRUPT_BATCH -> Status.DATA_LOSS;
            case NOT_AUTHENTICATED -> Status.UNAUTHENTICATED;
            case INTERNAL_TOPIC, TOPIC_DENIED, GROUP_DENIED, TRANSACTIONAL_ID_DENIED, CLUSTER_DENIED ->
                Status.PERMISSION_DENIED;
            case DISK_FULL, TOO_MANY_PRODUCERS, COORDINATOR_FULL -> Status.RESOURCE_EXHAUSTED;
            case OUT_OF_ORDER_SEQUENCE, GROUP_NOT_EMPTY, PRODUCER_FENCED -> Status.FAILED_PRECONDITION;
            default -> why.isRetriable() ? Status.UNAVAILABLE : Status.INVALID_ARGUMENT;
        };
        return status.withDescription(why.message());
    }

    static Metadata trailersOf(Refusal why) {
        Metadata trailers = new Metadata();
        trailers.put(ERROR, why.code().name());
        return trailers;
    }
}
