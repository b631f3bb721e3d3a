package io.keelson.client;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.MetricRegistry;
import io.keelson.settings.ClientSettings;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Properties;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Reads the committed records of the partitions that you, or its group, assign to it. It fetches ahead in the
 * background and follows leaders by itself. Any thread may call it, but records are in order only as one thread polls
 * them.
 *
 * <p>A method that asks the cluster keeps trying for {@code default.api.timeout.ms} and then throws
 * {@link KeelsonException}. One that is about a position throws {@link IllegalStateException} for a partition that is
 * not assigned, and so does one that is about a group if there is no {@code group.id}.
 *
 * <p>Later versions add methods, so do not implement this interface.
 */
public interface Consumer<K, V> extends AutoCloseable {
    /** Begins a consumer for the cluster at {@code host:port,...}. */
    static <K, V> ConsumerBuilder<K, V> builder(String bootstrapServers, Deserializer<K> keys, Deserializer<V> values) {
        return new ConsumerBuilder<>(requireNonNull(keys), requireNonNull(values))
                .set(ClientSettings.BOOTSTRAP_SERVERS, bootstrapServers);
    }

    /** Starts a consumer from settings under Kafka's names, which must name both deserializers. */
    static <K, V> Consumer<K, V> create(Properties settings) {
        return new ConsumerBuilder<K, V>(null, null).setAll(settings).build();
    }

    /** Starts a consumer from settings under Kafka's names, with these deserializers. */
    static <K, V> Consumer<K, V> create(Properties settings, Deserializer<K> keys, Deserializer<V> values) {
        return new ConsumerBuilder<>(requireNonNull(keys), requireNonNull(values))
                .setAll(settings)
                .build();
    }

    /**
     * Replaces the partitions to read. Those that stay keep their positions. A new one starts where you seek, or else
     * at the group's offset, or else where {@code auto.offset.reset} says at the next {@link #poll} or
     * {@link #position}.
     *
     * @throws IllegalStateException if the consumer is subscribed
     */
    void assign(Collection<TopicPartition> partitions);

    /**
     * Replaces the topics whose partitions the consumer shares with its group. It joins at the next {@link #poll}. A
     * topic that does not exist is read once it is created.
     *
     * @throws IllegalStateException if the consumer has partitions from {@link #assign}
     */
    void subscribe(Collection<String> topics);

    /** Subscribes, and tells the listener of the partitions that come and go. */
    void subscribe(Collection<String> topics, RebalanceListener listener);

    /** Subscribes to all topics, present and future, whose whole names match. The cluster matches, by RE2's syntax. */
    void subscribe(Pattern pattern);

    /** Subscribes by a pattern, and tells the listener of the partitions that come and go. */
    void subscribe(Pattern pattern, RebalanceListener listener);

    /** Gives up all partitions, and waits until the consumer has left its group. It may then subscribe or assign. */
    void unsubscribe();

    /** The topics that are subscribed to by name. */
    Set<String> subscription();

    /** Whether, as of the last poll, the group had given this member all that it is to get, which may be nothing. */
    boolean isAssignmentSettled();

    /** The partitions that are assigned. */
    Set<TopicPartition> assignment();

    /**
     * Returns up to {@code max.poll.records} records as soon as there are any, or none when the timeout has passed, and
     * moves the positions past them. It stops at the record that takes their decompressed size to
     * {@code fetch.max.bytes}. Partitions take turns. A partition that is unavailable only yields nothing:
     * {@link ClientBuilder#onTrouble} says why.
     *
     * @throws ReadException if a partition cannot go on; all its earlier records have been returned
     * @throws WakeupException after {@link #wakeup}
     * @throws KeelsonException if the group refuses the consumer; the next poll tries to join again
     * @throws IllegalStateException if the consumer is neither subscribed nor assigned anything
     */
    ConsumerRecords<K, V> poll(Duration timeout);

    /** Commits the position of every partition, which is after all that polls have returned, and waits. */
    void commitSync();

    /**
     * Commits all of these offsets or none, after any earlier commits, and waits until they are as durable as a write
     * with {@code acks=all}.
     *
     * @throws NotWrittenException if nothing was committed. With {@link Reason#UNKNOWN_MEMBER} or
     *     {@link Reason#PARTITION_NOT_OWNED}, another consumer reads the records again: go on polling.
     * @throws OutcomeUnknownException if the offsets may have been committed
     */
    void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets);

    /** Commits the position of every partition, and does not wait. A failure is only a warning. */
    void commitAsync();

    /** Commits the position of every partition, and does not wait. */
    void commitAsync(CommitCallback callback);

    /** Commits these offsets, and does not wait. Commits take effect in the order of the calls, even across retries. */
    void commitAsync(Map<TopicPartition, OffsetAndMetadata> offsets, CommitCallback callback);

    /**
     * The group's offsets. It waits for this consumer's earlier commits, and for any transaction that holds one of the
     * offsets. A partition with none is left out. The partitions need not be assigned.
     */
    Map<TopicPartition, OffsetAndMetadata> committed(Collection<TopicPartition> partitions);

    /** What a transaction needs to commit this consumer's offsets. */
    GroupMetadata groupMetadata();

    /** Makes this the offset of the partition's next record. */
    void seek(TopicPartition partition, long offset);

    /** Resumes from a position that was stored. A poll reports it if the topic or earlier records were replaced. */
    void seek(TopicPartition partition, Position position);

    /** Moves to the first record that each log still has. This does not wait for the cluster. */
    void seekToBeginning(Collection<TopicPartition> partitions);

    /** Moves past the last committed record. This does not wait: call {@link #position} to know that it is done. */
    void seekToEnd(Collection<TopicPartition> partitions);

    /** Moves to the first record with this timestamp or a later one, or else to the end. This does not wait. */
    void seekToTime(Collection<TopicPartition> partitions, Instant time);

    /** Where the partition's next record is. Asks the cluster if that is not yet known. */
    Position position(TopicPartition partition);

    /** How many offsets lie between the position and the end that was last heard of; empty until both are known. */
    OptionalLong currentLag(TopicPartition partition);

    /** The first offset that each log still has. The partitions need not be assigned. */
    Map<TopicPartition, Long> beginningOffsets(Collection<TopicPartition> partitions);

    /**
     * The offset after the last committed record of each log. When a leader cannot vouch for that within two seconds,
     * its answer is a lower bound: check {@link EndOffset#isExact}. The partitions need not be assigned. Under
     * {@code read_committed}, a log ends at its first open transaction, here and for {@link #seekToEnd} and
     * {@link #currentLag}.
     */
    Map<TopicPartition, EndOffset> endOffsets(Collection<TopicPartition> partitions);

    /** The first record of each partition with that timestamp or a later one. A partition with none is left out. */
    Map<TopicPartition, OffsetAndTimestamp> offsetsForTimes(Map<TopicPartition, Instant> times);

    /** Keeps polls from returning records of these partitions. Their positions stay. */
    void pause(Collection<TopicPartition> partitions);

    /** Undoes {@link #pause}. */
    void resume(Collection<TopicPartition> partitions);

    /** The partitions that are paused. */
    Set<TopicPartition> paused();

    /**
     * The topic's partitions, in order, as this client last heard of them.
     *
     * @throws KeelsonException if the topic does not exist, or the cluster does not answer
     */
    List<PartitionDescription> partitionsFor(String topic);

    /**
     * Makes the call that is waiting, or else the next that could wait, throw {@link WakeupException}. A commit that it
     * cuts short may still take effect. It does not end {@link #unsubscribe}, {@link #close} or a listener's calls.
     */
    void wakeup();

    /** This consumer's metrics, for a reporter of your choice. {@code docs/clients.md} lists them. */
    MetricRegistry metrics();

    /**
     * Gives up the partitions, makes the last automatic commit, leaves the group and stops the consumer's threads. It
     * waits up to {@code request.timeout.ms} for the cluster. A call that is waiting throws {@link Reason#CLOSED}.
     */
    @Override
    void close();

    /** Closes, and waits no longer than this for commits and for the group. The listener's time is not limited. */
    void close(Duration timeout);
}
