package io.keelson.replication.log;

import java.util.OptionalLong;

/**
 * What a partition remembers of one producer.
 *
 * @param lastSequence that of its latest record in this epoch, or -1
 * @param transactionOffset where its open transaction starts, if it has one
 */
public record ProducerStatus(
        long producerId, short epoch, int lastSequence, long lastAppendTimeMillis, OptionalLong transactionOffset) {}
