package io.keelson.client.threaded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.client.Admin;
import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.DeadLetter;
import io.keelson.client.Deserializers;
import io.keelson.client.ExactlyOnceLoop;
import io.keelson.client.HandlerLoop;
import io.keelson.client.KeelsonException;
import io.keelson.client.NewTopic;
import io.keelson.client.Producer;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.model.Limits;
import io.keelson.model.UserText;
import io.keelson.settings.TopicSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The work of a {@link HandlerLoop}. A partition whose record has failed is paused until the next attempt, so a long
 * back-off holds up neither the other partitions nor the group. Attempts are counted in memory, by the present owner.
 */
public final class Handling implements LoopWork<byte[], byte[], byte[], byte[]> {
    private static final Logger LOG = LoggerFactory.getLogger(Handling.class);
    private static final int MAX_ERROR_CHARS = 2000;
    private static final int MAX_CAUSES = 5;

    /** When to give up on a record, and where it goes then. */
    public record Policy(
            int attempts,
            Duration firstBackoff,
            Duration longestBackoff,
            List<Class<? extends Exception>> hopeless,
            String topic) {
        boolean givesUp(int attempt, Exception failure) {
            return attempt >= attempts || hopeless.stream().anyMatch(type -> type.isInstance(failure));
        }

        Duration backoffAfter(int attempt) {
            Duration doubled = firstBackoff.multipliedBy(1L << Math.min(attempt - 1, 40));
            return doubled.compareTo(longestBackoff) < 0 ? doubled : longestBackoff;
        }
    }

    private record Failed(long offset, int attempts) {}

    private final Consumer<byte[], byte[]> consumer;
    private final String group;
    private final Policy policy;
    private final HandlerLoop.Handler<byte[], byte[]> handler;
    private final Map<TopicPartition, Failed> failed = new HashMap<>();
    private final Map<TopicPartition, Deadline> paused = new HashMap<>();

    /** They are sent last, since a transaction's time runs from its first write. */
    private final List<DeadLetter> letters = new ArrayList<>();

    private Handling(
            Consumer<byte[], byte[]> consumer,
            String group,
            Policy policy,
            HandlerLoop.Handler<byte[], byte[]> handler) {
        this.consumer = consumer;
        this.group = group;
        this.policy = policy;
        this.handler = handler;
    }

    /** Creates the dead-letter topic if there is none, and starts the consumer. */
    public static Handling open(
            Reach reach, LoopSetup setup, Policy policy, HandlerLoop.Handler<byte[], byte[]> handler) {
        NewTopic wanted = NewTopic.named(policy.topic)
                .withPartitions(1)
                .withSetting(TopicSettings.CLEANUP_POLICY.name(), "delete")
                .withSetting(TopicSettings.RETENTION_MS.name(), "-1")
                .withSetting(TopicSettings.RETENTION_BYTES.name(), "-1")
                .withSetting(TopicSettings.MAX_MESSAGE_BYTES.name(), String.valueOf(Limits.MAX_BATCH_BYTES));
        try (Admin admin = reach.admin().build()) {
            if (OwnTopics.isCompacted(OwnTopics.ensure(admin, wanted))) {
                throw new KeelsonException(
                        Reason.WRONG_CLEANUP_POLICY,
                        ("%s is compacted, so it would lose dead letters that share a key. Set its"
                                        + " cleanup.policy to delete.")
                                .formatted(policy.topic));
            }
        }
        return new Handling(
                setup.consumer(Deserializers.bytes(), Deserializers.bytes()), setup.groupId(), policy, handler);
    }

    @Override
    public Consumer<byte[], byte[]> consumer() {
        return consumer;
    }

    @Override
    public Duration beforePoll(Duration longest) {
        List<TopicPartition> due = paused.entrySet().stream()
                .filter(entry -> entry.getValue().hasPassed())
                .map(Map.Entry::getKey)
                .toList();
        due.forEach(paused::remove);
        consumer.resume(due);
        return Duration.ofNanos(
                paused.values().stream().mapToLong(Deadline::leftNanos).reduce(longest.toNanos(), Math::min));
    }

    @Override
    public boolean process(ConsumerRecord<byte[], byte[]> record, ExactlyOnceLoop.Output<byte[], byte[]> output) {
        try {
            if (!isForAnotherGroup(record)) {
                handler.handle(record);
            }
            return true;
        } catch (InterruptedException interrupted) {
            throw ClientThreads.interrupted();
        } catch (Exception failure) {
            if (Thread.currentThread().isInterrupted()) {
                throw ClientThreads.interrupted(); // The record is not to blame.
            }
            return onFailure(record, failure);
        }
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void prepare(Producer<byte[], byte[]> producer) {
        letters.forEach(letter -> producer.send(letter.toRecord(policy.topic)));
    }

    @Override
    public void onEnded(boolean isCommitted) {
        if (isCommitted) {
            letters.forEach(letter -> LOG.warn(
                    "Moved the record of {} at offset {} to {}, after attempt {}: {}",
                    letter.original().partition(),
                    letter.original().offset(),
                    policy.topic,
                    letter.attempts(),
                    UserText.escape(letter.error())));
        }
        letters.clear();
    }

    @Override
    public void onPartitionsRevoked(Set<TopicPartition> partitions) {
        failed.keySet().removeAll(partitions);
        paused.keySet().removeAll(partitions);
    }

    @Override
    public void onPartitionsLost(Set<TopicPartition> partitions) {
        onPartitionsRevoked(partitions);
    }

    /** A handler may have copied the header to a record of another topic, where it means nothing. */
    private boolean isForAnotherGroup(ConsumerRecord<?, ?> record) {
        return record.headers().stream()
                .filter(header -> header.name().equals(DeadLetter.FOR_GROUP))
                .flatMap(header -> Stream.ofNullable(header.value()))
                .map(value -> new String(value, UTF_8))
                .anyMatch(target ->
                        target.startsWith(record.topic() + "/") && !target.equals(record.topic() + "/" + group));
    }

    /** Returns whether the record is done with. */
    private boolean onFailure(ConsumerRecord<byte[], byte[]> record, Exception failure) {
        TopicPartition partition = record.topicPartition();
        Failed earlier = failed.get(partition);
        int attempt = earlier != null && earlier.offset == record.offset() ? earlier.attempts + 1 : 1;
        failed.put(partition, new Failed(record.offset(), attempt));
        if (policy.givesUp(attempt, failure)) {
            DeadLetter.Original original = new DeadLetter.Original(
                    partition,
                    record.offset(),
                    record.timestampMillis(),
                    record.key(),
                    record.value(),
                    record.headers());
            letters.add(new DeadLetter(original, group, attempt, describe(failure)));
            return true;
        }
        Duration backoff = policy.backoffAfter(attempt);
        LOG.info(
                "Attempt {} at the record of {} at offset {} failed, and the next is in {} ms: {}",
                attempt,
                partition,
                record.offset(),
                backoff.toMillis(),
                UserText.escape(describe(failure)));
        consumer.pause(List.of(partition));
        paused.put(partition, Deadline.after(backoff));
        return false;
    }

    private static String describe(Throwable failure) {
        return UserText.shorten(
                Stream.iterate(failure, Objects::nonNull, Throwable::getCause)
                        .limit(MAX_CAUSES)
                        .map(Throwable::toString)
                        .collect(Collectors.joining("; caused by ")),
                MAX_ERROR_CHARS);
    }
}
