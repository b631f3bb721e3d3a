package io.keelson.kafka.admin;

import io.keelson.kafka.protocol.KafkaError;
import org.jspecify.annotations.Nullable;

/**
 * Bounds one reply. Every part of a request gets a result, which is about as large as the part. What can be far larger,
 * messages and lists of settings, is left out once this room is used up.
 */
final class ReplyRoom {
    static final int MAX_BYTES = 16 << 20;
    static final Outcome EXHAUSTED = Outcome.failure(
            KafkaError.POLICY_VIOLATION,
            "The reply would pass its limit of %d bytes. Ask about fewer at a time.",
            MAX_BYTES);

    /** Lets the first results that find no room say so. */
    private static final int RESERVE_BYTES = 1 << 20;

    private long usedBytes;

    /** Whether there is room for content of about this size, which then counts as used. */
    boolean take(long sizeBytes) {
        return takeUpTo(sizeBytes, MAX_BYTES - RESERVE_BYTES);
    }

    /** The outcome's message, if it has one and there is room for it. */
    @Nullable
    String messageOf(Outcome outcome) {
        String message = outcome.message();
        return message != null && takeUpTo(message.length(), MAX_BYTES) ? message : null;
    }

    private boolean takeUpTo(long sizeBytes, long limitBytes) {
        boolean fits = usedBytes + sizeBytes <= limitBytes;
        usedBytes += fits ? sizeBytes : 0;
        return fits;
    }
}
