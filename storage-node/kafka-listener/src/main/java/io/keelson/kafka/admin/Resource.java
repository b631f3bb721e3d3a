package io.keelson.kafka.admin;

import io.keelson.kafka.protocol.KafkaError;

/** What Kafka's configs belong to. */
record Resource(byte type, String name) {
    private static final byte TOPIC = 2;
    private static final byte BROKER = 4;

    boolean isTopic() {
        return type == TOPIC;
    }

    boolean isBroker() {
        return type == BROKER;
    }

    /** Tells it from every other. */
    String key() {
        return type + " " + name;
    }

    /** For one that is neither a topic nor a broker, such as a group or a logger. */
    Outcome unsupported() {
        return Outcome.failure(
                KafkaError.INVALID_REQUEST,
                "Resources of type %d have no settings in Keelson. Name a topic or a broker.",
                type);
    }
}
