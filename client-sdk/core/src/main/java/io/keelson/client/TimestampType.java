package io.keelson.client;

/** Whose clock a record's timestamp comes from. The topic's {@code message.timestamp.type} chose at the time. */
public enum TimestampType {
    /** The producer's. */
    CREATE_TIME,
    /** The leader's, when it appended the record. The producer's time is not available. */
    LOG_APPEND_TIME
}
