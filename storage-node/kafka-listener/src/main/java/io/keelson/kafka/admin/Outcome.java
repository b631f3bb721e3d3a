package io.keelson.kafka.admin;

import com.google.errorprone.annotations.FormatMethod;
import io.keelson.broker.Lookup;
import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.Refusal;
import io.keelson.model.UserText;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.quorum.image.Topic;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** How one part of an administrative request ended, in Kafka's terms. */
record Outcome(KafkaError error, @Nullable String message) {
    static final Outcome SUCCESS = new Outcome(KafkaError.NONE, null);

    @FormatMethod
    static Outcome failure(KafkaError error, String format, Object... arguments) {
        return new Outcome(error, String.format(Locale.ROOT, format, arguments));
    }

    static Outcome of(ChangeResponse response) {
        return response.hasFailure() ? of(Refusal.from(response.getFailure())) : SUCCESS;
    }

    static Outcome of(Refusal refusal) {
        // No partition's leader is involved, and a timeout is what Streams and Connect try again after.
        KafkaError error = switch (refusal.code()) {
            case UNAVAILABLE -> KafkaError.REQUEST_TIMED_OUT;
            case INVALID_PLACEMENT -> KafkaError.INVALID_REPLICA_ASSIGNMENT;
            default -> KafkaError.of(refusal.code());
        };
        return new Outcome(error, refusal.message());
    }

    /** For a topic that is not in the view, where Kafka makes no difference between a wrong name and an unused one. */
    static Outcome absent(Caller caller, String topic, Lookup lookup) {
        Refusal refusal = caller.directory().whyAbsent(topic, lookup);
        return refusal.code() == ErrorCode.INVALID_TOPIC_NAME
                ? new Outcome(KafkaError.UNKNOWN_TOPIC_OR_PARTITION, refusal.message())
                : of(refusal);
    }

    static Outcome noSuchPartition(Topic topic) {
        return failure(
                KafkaError.UNKNOWN_TOPIC_OR_PARTITION,
                "There is no such partition. The topic has %d.",
                topic.partitions().size());
    }

    static Outcome repeated(String name) {
        return failure(
                KafkaError.INVALID_REQUEST, "The request names %s more than once. Name it once.", UserText.quote(name));
    }

    short code() {
        return error.code();
    }

    boolean isSuccess() {
        return error == KafkaError.NONE;
    }
}
