package io.keelson.tools;

import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.EndOffset;
import io.keelson.client.KeelsonException;
import io.keelson.client.PartitionDescription;
import io.keelson.client.TopicPartition;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.stream.Collectors;

/**
 * The records from the consumer's positions to where the logs ended when this was made. A partition whose leader does
 * not answer keeps none of the others from being read.
 */
public final class BoundedRange implements Range {
    private final Consumer<?, ?> consumer;
    private final Map<TopicPartition, Long> unreachedEndOffsets = new HashMap<>();
    private final SortedSet<TopicPartition> inexact = new TreeSet<>();
    private final SortedSet<TopicPartition> unreadable = new TreeSet<>();
    private String whyUnreadable = "";

    private BoundedRange(Consumer<?, ?> consumer) {
        this.consumer = consumer;
    }

    public static BoundedRange toPresentEnd(
            Consumer<?, ?> consumer, List<PartitionDescription> partitions, Notices notices) {
        BoundedRange range = new BoundedRange(consumer);
        Collection<List<TopicPartition>> byLeader = partitions.stream()
                .collect(Collectors.groupingBy(
                        PartitionDescription::leader,
                        Collectors.mapping(PartitionDescription::topicPartition, Collectors.toList())))
                .values();
        // All leaders are asked at once, so that the dead ones cost one timeout together.
        Executor ownThread = question -> new Thread(question, "end offsets").start();
        byLeader.stream()
                .map(group -> CompletableFuture.runAsync(() -> range.findEnds(group), ownThread))
                .toList()
                .forEach(CompletableFuture::join);
        warnOfInexact(range.inexact, notices);
        consumer.pause(range.unreadable);
        return range;
    }

    public static void warnOfInexact(Collection<TopicPartition> inexact, Notices notices) {
        if (!inexact.isEmpty()) {
            notices.say(("Warning: there may be more records in %s, whose leader is new or cut off from the"
                            + " quorum. Reading those that it knows to be committed.")
                    .formatted(Listing.of(inexact)));
        }
    }

    @Override
    public boolean admit(ConsumerRecord<?, ?> record) {
        long endOffset = unreachedEndOffsets.getOrDefault(record.topicPartition(), 0L);
        if (record.offset() + 1 >= endOffset) {
            finish(record.topicPartition());
        }
        return record.offset() < endOffset;
    }

    @Override
    public void afterPoll(boolean isIdle) {
        if (isIdle) {
            finishThoseAtTheirEnd();
        }
    }

    /** A partition can reach its end without a record, as when it is empty. */
    private void finishThoseAtTheirEnd() {
        new HashMap<>(unreachedEndOffsets).forEach((partition, endOffset) -> {
            if (consumer.position(partition).offset() >= endOffset) {
                finish(partition);
            }
        });
    }

    @Override
    public boolean isExhausted() {
        return unreachedEndOffsets.isEmpty();
    }

    /** Fails if the range was read to its end and a partition was left out of it. */
    public void requireWhole() {
        if (isExhausted() && !unreadable.isEmpty()) {
            throw new CommandFailedException("Could not read %s. %s".formatted(Listing.of(unreadable), whyUnreadable));
        }
    }

    private void findEnds(List<TopicPartition> ofOneLeader) {
        try {
            consumer.endOffsets(ofOneLeader).forEach(this::noteEnd);
        } catch (KeelsonException failure) {
            noteUnreadable(ofOneLeader, failure.getMessage());
        }
    }

    private synchronized void noteEnd(TopicPartition partition, EndOffset end) {
        unreachedEndOffsets.put(partition, end.offset());
        if (!end.isExact()) {
            inexact.add(partition);
        }
    }

    private synchronized void noteUnreadable(List<TopicPartition> partitions, String why) {
        unreadable.addAll(partitions);
        whyUnreadable = why;
    }

    /** For a range of one partition: an offset past its end is a mistake, and not an empty result. */
    public void requireToReach(long offset) {
        unreachedEndOffsets.forEach((partition, endOffset) -> {
            if (offset > endOffset && !inexact.contains(partition)) {
                throw new CommandFailedException(
                        "%s ends at offset %d. Give an --offset no higher.".formatted(partition, endOffset));
            }
        });
    }

    private void finish(TopicPartition partition) {
        if (unreachedEndOffsets.remove(partition) != null) {
            consumer.pause(List.of(partition));
        }
    }
}
