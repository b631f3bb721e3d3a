package io.keelson.state;

import static java.util.Objects.requireNonNull;

import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.IsolationLevel;
import io.keelson.client.KeelsonException;
import io.keelson.client.OffsetReset;
import io.keelson.client.PartitionDescription;
import io.keelson.client.Position;
import io.keelson.client.ReadException;
import io.keelson.client.TopicPartition;
import io.keelson.client.threaded.Reach;
import io.keelson.client.threaded.ThreadedConsumer;
import io.keelson.settings.ConsumerSettings;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * Keeps copies up to date with the committed records of their topics, from their checkpoints on. One that cannot go on
 * from there is cleared and read again. Owned by one thread.
 */
final class Follower implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Follower.class);
    private static final int POLL_RECORDS = 10_000;
    private static final int FETCH_BYTES = 8 << 20;
    private static final long BULK_LAG = 100_000;
    private static final Duration END_TIMEOUT = Duration.ofSeconds(3);

    /** What becomes of a copy. */
    interface Observer {
        void onRebuild(RebuildCause cause);

        void onApplied(List<Entry> changes);
    }

    private record Followed(Copy copy, Observer observer) {}

    private final Consumer<byte[], byte[]> records;

    /** It sees past open transactions, whose records may yet count. */
    private final ThreadedConsumer<byte[], byte[]> ends;

    private final Map<TopicPartition, Followed> followed = new HashMap<>();

    Follower(Reach reach) {
        records = reach.consumer()
                .isolationLevel(IsolationLevel.READ_COMMITTED)
                .autoOffsetReset(OffsetReset.NONE)
                .failOnMissedTombstones(true)
                .maxPollRecords(POLL_RECORDS)
                .set(ConsumerSettings.FETCH_MAX_BYTES.name(), String.valueOf(FETCH_BYTES))
                .build();
        ends = (ThreadedConsumer<byte[], byte[]>)
                reach.consumer().apiTimeout(END_TIMEOUT).build();
    }

    /** Does nothing for a partition that it follows already. */
    void follow(Collection<TopicPartition> partitions, Copy copy, Observer observer) {
        List<TopicPartition> added = partitions.stream()
                .filter(partition -> !followed.containsKey(partition))
                .toList();
        if (added.isEmpty()) {
            return;
        }
        boolean isNew = copy.checkpoints().isEmpty()
                && copy.damage().isEmpty()
                && partitionsOf(copy).isEmpty();
        added.forEach(partition -> followed.put(partition, new Followed(copy, observer)));
        startAtCheckpoints(added);
        if (isNew) {
            announce(added.get(0), RebuildCause.NO_FILES, "");
        }
    }

    void unfollow(Collection<TopicPartition> partitions) {
        partitions.forEach(followed::remove);
        records.assign(followed.keySet());
    }

    /**
     * Applies what one poll brings, and returns whether that was anything.
     *
     * @throws KeelsonException if a topic does not exist, or files cannot be written
     */
    boolean poll(Duration timeout) {
        if (followed.isEmpty()) {
            LockSupport.parkNanos(timeout.toNanos());
            return false;
        }
        for (TopicPartition partition : List.copyOf(followed.keySet())) {
            copyOf(partition)
                    .damage()
                    .ifPresent(found -> rebuild(partition, RebuildCause.DAMAGED_FILES, found.getMessage()));
        }
        Map<TopicPartition, List<Entry>> changes = new HashMap<>();
        try {
            for (ConsumerRecord<byte[], byte[]> record : records.poll(timeout)) {
                List<Entry> entries = changes.computeIfAbsent(record.topicPartition(), partition -> new ArrayList<>());
                byte[] key = record.key();
                if (key != null) {
                    entries.add(new Entry(key, record.value()));
                }
            }
        } catch (ReadException failure) {
            recover(failure);
            return true;
        }
        // By copy, since each change between the two kinds of write costs it a flush.
        Set<Copy> farBehind = followed.keySet().stream()
                .filter(partition -> records.currentLag(partition).orElse(0) > BULK_LAG)
                .map(this::copyOf)
                .collect(Collectors.toSet());
        followed.keySet()
                .forEach(partition -> apply(partition, changes.get(partition), farBehind.contains(copyOf(partition))));
        return !changes.isEmpty();
    }

    /** Empty until the partition's leader has accepted the checkpoint. */
    OptionalLong lag(TopicPartition partition) {
        Copy copy = copyOf(partition);
        return copy.damage().isEmpty() && copy.checkpoints().containsKey(partition.partition())
                ? records.currentLag(partition)
                : OptionalLong.empty();
    }

    /** Asks where the partition ends now, with its open transactions. */
    Goal goalIn(TopicPartition partition) {
        return new Goal(
                () -> ends.askForEnd(partition),
                () -> lag(partition).isEmpty()
                        ? Optional.empty()
                        : Optional.ofNullable(copyOf(partition).checkpoints().get(partition.partition())));
    }

    List<TopicPartition> partitionsOf(String topic) {
        return ends.partitionsFor(topic).stream()
                .map(PartitionDescription::topicPartition)
                .toList();
    }

    @Override
    public void close() {
        records.close();
        ends.close();
    }

    /** The position moves over markers and gaps too, and tombstones would overtake a checkpoint that did not. */
    private void apply(TopicPartition partition, @Nullable List<Entry> changes, boolean isBulk) {
        if (changes == null && records.currentLag(partition).isEmpty()) {
            return;
        }
        Followed target = requireNonNull(followed.get(partition));
        Position position = records.position(partition);
        Checkpoint former = target.copy.checkpoints().get(partition.partition());
        if (former == null || former.offset() != position.offset()) {
            List<Entry> entries = changes == null ? List.of() : changes;
            Map<Integer, Checkpoint> reached = Map.of(partition.partition(), new Checkpoint(position, false));
            if (target.copy.write(entries, reached, isBulk)) {
                target.observer.onApplied(entries);
            }
        }
    }

    private void recover(ReadException failure) {
        TopicPartition partition = failure.partition();
        switch (failure.reason()) {
            case TOPIC_DELETED -> rebuild(partition, RebuildCause.TOPIC_RECREATED, "");
            case OFFSET_OUT_OF_RANGE -> rebuild(partition, RebuildCause.RECORDS_DELETED, "");
            case LOG_DIVERGED -> rebuild(partition, RebuildCause.LOG_DIVERGED, "");
            case TOMBSTONES_MISSED -> {
                if (!stepOverMarker(partition)) {
                    rebuild(partition, RebuildCause.TOMBSTONES_REMOVED, "");
                }
            }
            default -> throw failure;
        }
    }

    /** If all that was removed past the checkpoint is a marker, nothing was missed. */
    private boolean stepOverMarker(TopicPartition partition) {
        Copy copy = copyOf(partition);
        Checkpoint checkpoint = copy.checkpoints().get(partition.partition());
        if (checkpoint == null || !checkpoint.isBeforeMarker()) {
            return false;
        }
        Position next = new Position(
                checkpoint.offset() + 1,
                OptionalInt.empty(),
                checkpoint.position().topicId());
        copy.write(List.of(), Map.of(partition.partition(), new Checkpoint(next, false)), false);
        startAtCheckpoints(List.of(partition));
        return true;
    }

    private void rebuild(TopicPartition partition, RebuildCause cause, String detail) {
        Copy copy = copyOf(partition);
        copy.clear();
        startAtCheckpoints(partitionsOf(copy));
        announce(partition, cause, detail);
    }

    private void announce(TopicPartition partition, RebuildCause cause, String detail) {
        LOG.atLevel(cause == RebuildCause.NO_FILES ? Level.INFO : Level.WARN)
                .log("{} starts from nothing, because {}. {}", copyOf(partition).name(), cause.explanation(), detail);
        requireNonNull(followed.get(partition)).observer.onRebuild(cause);
    }

    /** Each gets a new reader, which knows nothing of what an earlier one met. */
    private void startAtCheckpoints(List<TopicPartition> partitions) {
        Set<TopicPartition> others = new HashSet<>(followed.keySet());
        partitions.forEach(others::remove);
        records.assign(others);
        records.assign(followed.keySet());
        for (TopicPartition partition : partitions) {
            Checkpoint checkpoint = copyOf(partition).checkpoints().get(partition.partition());
            if (checkpoint == null) {
                records.seekToBeginning(List.of(partition));
            } else {
                records.seek(partition, checkpoint.position());
            }
        }
    }

    private List<TopicPartition> partitionsOf(Copy copy) {
        return followed.keySet().stream()
                .filter(partition -> copyOf(partition).equals(copy))
                .toList();
    }

    private Copy copyOf(TopicPartition partition) {
        return requireNonNull(followed.get(partition)).copy;
    }
}
