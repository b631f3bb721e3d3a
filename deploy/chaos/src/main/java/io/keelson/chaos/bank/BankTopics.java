package io.keelson.chaos.bank;

import io.keelson.client.NewTopic;
import io.keelson.client.TopicPartition;
import io.keelson.settings.TopicSettings;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Where a bank's records go. */
public final class BankTopics {
    /** The input. Whatever a record holds, its place makes it the transfer of that {@link #numberOf number}. */
    public static final List<TopicPartition> TRANSFERS = partitions("transfers", 3);

    /** Every debit and credit. */
    static final List<TopicPartition> LEDGER = partitions("ledger", 2);

    /** A copy of the debits, compacted by account. */
    public static final TopicPartition LAST_DEBITS = new TopicPartition("last-debits", 0);

    public static final List<TopicPartition> OUTPUT =
            Stream.concat(LEDGER.stream(), Stream.of(LAST_DEBITS)).toList();

    public static final List<NewTopic> ALL = List.of(
            NewTopic.named(TRANSFERS.get(0).topic()).withPartitions(TRANSFERS.size()),
            NewTopic.named(LEDGER.get(0).topic()).withPartitions(LEDGER.size()),
            NewTopic.named(LAST_DEBITS.topic())
                    .withPartitions(1)
                    .withSetting(TopicSettings.CLEANUP_POLICY.name(), "compact")
                    .withSetting(TopicSettings.SEGMENT_BYTES.name(), "2048")
                    .withSetting(TopicSettings.MIN_CLEANABLE_DIRTY_RATIO.name(), "0.1")
                    .withSetting(TopicSettings.DELETE_RETENTION_MS.name(), "500"));

    private BankTopics() {}

    static int numberOf(TopicPartition input, long offset) {
        return Math.toIntExact(offset * TRANSFERS.size() + input.partition());
    }

    private static List<TopicPartition> partitions(String topic, int count) {
        return IntStream.range(0, count)
                .mapToObj(index -> new TopicPartition(topic, index))
                .toList();
    }
}
