package io.keelson.model;

import com.google.errorprone.annotations.FormatMethod;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Failure;
import java.util.Locale;

/** Why a request was not carried out: a code for programs, and the cause and the remedy for people. */
public record Refusal(ErrorCode code, String message) {
    @FormatMethod
    public static Refusal of(ErrorCode code, String format, Object... arguments) {
        return new Refusal(code, String.format(Locale.ROOT, format, arguments));
    }

    public static Refusal from(Failure failure) {
        ErrorCode code = failure.getCode();
        return new Refusal(
                code == ErrorCode.UNRECOGNIZED ? ErrorCode.ERROR_CODE_UNSPECIFIED : code, failure.getMessage());
    }

    public Failure toProto() {
        return Failure.newBuilder().setCode(code).setMessage(message).build();
    }

    /** Whether the caller lacks a right. */
    public boolean isDenial() {
        return switch (code) {
            case TOPIC_DENIED, GROUP_DENIED, TRANSACTIONAL_ID_DENIED, CLUSTER_DENIED -> true;
            default -> false;
        };
    }

    /** Whether the same request may succeed later, with no change by the caller. */
    public boolean isRetriable() {
        return switch (code) {
            case NOT_LEADER,
                    LEADER_NOT_READY,
                    NOT_ENOUGH_REPLICAS,
                    OUTCOME_UNKNOWN,
                    NO_QUORUM,
                    UNAVAILABLE,
                    STORAGE_FAILED,
                    DISK_FULL,
                    OUT_OF_ORDER_SEQUENCE,
                    COORDINATOR_UNAVAILABLE,
                    OFFSETS_PENDING,
                    REBALANCE_IN_PROGRESS,
                    INSTANCE_ID_IN_USE -> true;
            default -> false;
        };
    }
}
