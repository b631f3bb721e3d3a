package io.keelson.cli;

import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.EndOffset;
import io.keelson.client.RebalanceListener;
import io.keelson.client.TopicPartition;
import io.keelson.model.UserText;
import io.keelson.tools.Listing;
import io.keelson.tools.Range;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The records of whichever partitions a group gives the consumer, for ever or up to ends that were noted earlier. */
final class GroupRange implements Range, RebalanceListener {
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(5);

    private final Consumer<?, ?> consumer;
    private final Terminal terminal;
    private final String group;
    private final @Nullable Map<TopicPartition, EndOffset> ends;
    private final Set<TopicPartition> unfinished = new HashSet<>();
    private long settledAtNanos = System.nanoTime();
    private String lastNotice = "";

    /** With no ends, it goes on for ever. */
    GroupRange(Consumer<?, ?> consumer, Terminal terminal, @Nullable Map<TopicPartition, EndOffset> ends) {
        this.consumer = consumer;
        this.terminal = terminal;
        this.group = UserText.quote(consumer.groupMetadata().groupId());
        this.ends = ends;
    }

    @Override
    public void onPartitionsAssigned(Set<TopicPartition> partitions) {
        unfinished.addAll(partitions);
    }

    @Override
    public void onPartitionsRevoked(Set<TopicPartition> partitions) {
        unfinished.removeAll(partitions);
    }

    @Override
    public void onPartitionsLost(Set<TopicPartition> partitions) {
        unfinished.removeAll(partitions);
    }

    @Override
    public boolean admit(ConsumerRecord<?, ?> record) {
        long endOffset = endOf(record.topicPartition());
        if (record.offset() + 1 >= endOffset) {
            finish(record.topicPartition());
        }
        return record.offset() < endOffset;
    }

    @Override
    public void afterPoll(boolean isIdle) {
        if (isIdle && ends != null) {
            // A partition can reach its end without a record. Once it has a lag, asking for its position takes no time.
            List.copyOf(unfinished).stream()
                    .filter(partition -> consumer.currentLag(partition).isPresent())
                    .filter(partition -> consumer.position(partition).offset() >= endOf(partition))
                    .forEach(this::finish);
        }
        if (consumer.isAssignmentSettled()) {
            settledAtNanos = System.nanoTime();
            reportAssignment();
        } else if (System.nanoTime() - settledAtNanos > PATIENCE_NANOS) {
            notice(("Waiting for group %s to hand partitions over. A member that was killed keeps its own until its"
                            + " session.timeout.ms has passed.")
                    .formatted(group));
        }
    }

    @Override
    public boolean isExhausted() {
        return ends != null && unfinished.isEmpty() && consumer.isAssignmentSettled();
    }

    private void reportAssignment() {
        Set<TopicPartition> partitions = consumer.assignment();
        if (partitions.isEmpty()) {
            notice(("Group %s has no partition to spare for this consumer. Run `keelson group"
                            + " describe` to see who has them.")
                    .formatted(group));
        } else if (ends == null) {
            notice("Reading %s for group %s.".formatted(Listing.of(partitions), group));
        }
    }

    private void notice(String message) {
        if (!message.equals(lastNotice)) {
            lastNotice = message;
            terminal.say(message);
        }
    }

    /** A partition that was added later had no records then. */
    private long endOf(TopicPartition partition) {
        return ends == null
                ? Long.MAX_VALUE
                : Optional.ofNullable(ends.get(partition))
                        .map(EndOffset::offset)
                        .orElse(0L);
    }

    private void finish(TopicPartition partition) {
        if (unfinished.remove(partition)) {
            consumer.pause(List.of(partition));
        }
    }
}
