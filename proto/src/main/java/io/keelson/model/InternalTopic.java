package io.keelson.model;

import io.keelson.proto.v1.ErrorCode;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The topics in which coordinators keep their state. The leader of each partition coordinates the ids that map to it.
 */
public enum InternalTopic {
    GROUPS("__groups"),
    TRANSACTIONS("__transactions");

    private final String topicName;

    InternalTopic(String topicName) {
        this.topicName = topicName;
    }

    public static Optional<InternalTopic> named(String name) {
        return Stream.of(values()).filter(topic -> topic.topicName.equals(name)).findFirst();
    }

    /** Where a group or a transactional id belongs. Java specifies a string's hash, so this is the same everywhere. */
    public static int partitionOf(String id, int partitions) {
        return Math.floorMod(id.hashCode(), partitions);
    }

    public String topicName() {
        return topicName;
    }

    /** Why a client may not change it. The argument completes "cannot be". */
    public Refusal refusalTo(String change) {
        return Refusal.of(
                ErrorCode.INTERNAL_TOPIC,
                "%s is one of Keelson's own topics, and cannot be %s. Use `keelson %s` to change what it holds.",
                topicName,
                change,
                this == GROUPS ? "group" : "transaction");
    }
}
