package io.keelson.client;

import java.util.OptionalLong;

/**
 * A transaction that is open in a partition, and that no coordinator will end. Only a loss of records, as in an unclean
 * election, leaves one.
 *
 * @param firstOffset where it stops read_committed readers; absent for offsets that it holds in {@code __groups}
 */
public record HangingTransaction(
        TopicPartition topicPartition, long producerId, int producerEpoch, OptionalLong firstOffset) {}
