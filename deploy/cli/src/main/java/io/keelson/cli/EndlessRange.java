package io.keelson.cli;

import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.KeelsonException;
import io.keelson.client.PartitionDescription;
import io.keelson.client.TopicPartition;
import io.keelson.tools.Range;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Every record from the consumer's positions on, for as long as the command runs. */
final class EndlessRange implements Range {
    private static final long PARTITION_CHECK_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Consumer<?, ?> consumer;
    private final Terminal terminal;
    private final boolean isWholeTopic;
    private final String topic;
    private boolean owesNotice;
    private @Nullable CompletableFuture<Map<TopicPartition, Long>> beginnings;
    private long checkedAtNanos = System.nanoTime();

    EndlessRange(Consumer<?, ?> consumer, Terminal terminal, boolean isWholeTopic, boolean startsAtEnd) {
        this.consumer = consumer;
        this.terminal = terminal;
        this.isWholeTopic = isWholeTopic;
        this.topic = consumer.assignment().iterator().next().topic();
        this.owesNotice = startsAtEnd;
    }

    @Override
    public boolean admit(ConsumerRecord<?, ?> record) {
        owesNotice = false;
        return true;
    }

    @Override
    public void afterPoll(boolean isIdle) {
        if (isIdle && owesNotice) {
            noticeEarlierRecords();
        }
        takeNewPartitions();
    }

    @Override
    public boolean isExhausted() {
        return false;
    }

    /**
     * Silence after a produce looks like lost data to someone who does not know where a consumer starts. The leaders
     * are asked on another thread, so that one that dies neither holds up the records nor ends the command.
     */
    private void noticeEarlierRecords() {
        if (beginnings == null) {
            List<TopicPartition> located = consumer.assignment().stream()
                    .filter(partition -> consumer.currentLag(partition).isPresent())
                    .toList();
            if (!located.isEmpty()) {
                beginnings = CompletableFuture.supplyAsync(() -> beginningsOf(located));
            }
        } else if (beginnings.isDone()) {
            Map<TopicPartition, Long> found = beginnings.join();
            beginnings = null;
            boolean hasEarlier = found.entrySet().stream()
                    .anyMatch(first ->
                            first.getValue() < consumer.position(first.getKey()).offset());
            if (hasEarlier) {
                terminal.say(("Waiting for new records at the end of %s. It has earlier records: add --from-beginning"
                                + " to read them.")
                        .formatted(topic));
            }
            owesNotice = !hasEarlier && found.size() < consumer.assignment().size();
        }
    }

    private Map<TopicPartition, Long> beginningsOf(List<TopicPartition> partitions) {
        try {
            return consumer.beginningOffsets(partitions);
        } catch (KeelsonException unanswered) {
            return Map.of(); // They are asked again.
        }
    }

    /** A partition that is added while the command runs holds only new records, so it is read from its start. */
    private void takeNewPartitions() {
        if (!isWholeTopic || System.nanoTime() - checkedAtNanos < PARTITION_CHECK_NANOS) {
            return;
        }
        checkedAtNanos = System.nanoTime();
        List<TopicPartition> all;
        try {
            all = consumer.partitionsFor(topic).stream()
                    .map(PartitionDescription::topicPartition)
                    .toList();
        } catch (KeelsonException unanswered) {
            return; // If the trouble is for good, a poll says so.
        }
        int known = consumer.assignment().size();
        if (all.size() > known) {
            consumer.assign(all);
            consumer.seekToBeginning(all.subList(known, all.size()));
        }
    }
}
