package io.keelson.client.mock;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.MetricRegistry;
import io.keelson.client.CommitCallback;
import io.keelson.client.Consumer;
import io.keelson.client.ConsumerBuilder;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.ConsumerRecords;
import io.keelson.client.EndOffset;
import io.keelson.client.GroupMetadata;
import io.keelson.client.KeelsonException;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.OffsetAndTimestamp;
import io.keelson.client.PartitionDescription;
import io.keelson.client.Position;
import io.keelson.client.Reason;
import io.keelson.client.RebalanceListener;
import io.keelson.client.TopicPartition;
import io.keelson.client.WakeupException;
import io.keelson.client.fetch.ConsumerOptions;
import io.keelson.client.group.GroupOptions;
import io.keelson.client.group.Rebalance;
import io.keelson.client.group.Subscription;
import io.keelson.client.threaded.ClientSetup;
import io.keelson.client.threaded.Deadline;
import io.keelson.settings.ClientSettings;
import io.keelson.settings.ConsumerSettings;
import io.keelson.settings.Settings;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The consumer of a {@link MockCluster}. Callbacks run on the thread that commits. */
final class MockConsumer<K, V> implements Consumer<K, V> {
    private static final Logger LOG = LoggerFactory.getLogger(MockConsumer.class);
    private static final RebalanceListener NO_LISTENER = new RebalanceListener() {};

    private final MockCluster cluster;
    private final MockReading<K, V> reading;
    private final @Nullable MockMembership membership;
    private final Duration apiTimeout;
    private final MetricRegistry metrics = new MetricRegistry();
    private volatile RebalanceListener listener = NO_LISTENER;
    private volatile @Nullable Thread inListener;
    private boolean isWoken;
    private boolean isClosed;

    MockConsumer(MockCluster cluster, ConsumerBuilder<K, V> builder) {
        Settings settings = ClientSetup.parse(ConsumerSettings.CATALOG, builder.settings());
        this.cluster = cluster;
        this.apiTimeout = Duration.ofMillis(settings.get(ClientSettings.DEFAULT_API_TIMEOUT_MS));
        GroupOptions terms = GroupOptions.from(settings).orElse(null);
        synchronized (cluster) {
            MockGroup group = terms == null ? null : cluster.group(terms.groupId());
            this.reading = new MockReading<>(cluster, group, ConsumerOptions.from(settings), builder);
            this.membership = terms == null || group == null ? null : new MockMembership(group, terms, reading);
        }
    }

    @Override
    public void assign(Collection<TopicPartition> partitions) {
        forbidInListener("assign");
        change(() -> {
            if (isSubscribed()) {
                throw new IllegalStateException(
                        "The consumer is subscribed, so its group assigns its partitions. Call unsubscribe first.");
            }
            Set<TopicPartition> removed = new TreeSet<>(reading.assigned());
            partitions.forEach(removed::remove);
            Optional.ofNullable(membership).ifPresent(member -> member.commitUnasked(removed));
            reading.remove(removed);
            reading.add(partitions);
        });
    }

    @Override
    public void subscribe(Collection<String> topics) {
        subscribe(topics, NO_LISTENER);
    }

    @Override
    public void subscribe(Collection<String> topics, RebalanceListener next) {
        subscribeTo(Subscription.to(topics), next);
    }

    @Override
    public void subscribe(Pattern pattern) {
        subscribe(pattern, NO_LISTENER);
    }

    @Override
    public void subscribe(Pattern pattern, RebalanceListener next) {
        subscribeTo(Subscription.matching(pattern), next);
    }

    @Override
    public void unsubscribe() {
        forbidInListener("unsubscribe");
        try {
            locked(() -> Optional.ofNullable(membership).flatMap(MockMembership::beginLeaving))
                    .ifPresent(this::tell);
        } finally {
            change(() -> {
                reading.remove(reading.assigned());
                Optional.ofNullable(membership).ifPresent(MockMembership::leave);
            });
        }
    }

    @Override
    public Set<String> subscription() {
        return locked(() -> membership == null ? Set.of() : membership.topics());
    }

    @Override
    public boolean isAssignmentSettled() {
        return locked(member()::isSettled);
    }

    @Override
    public Set<TopicPartition> assignment() {
        return locked(reading::assigned);
    }

    @Override
    public ConsumerRecords<K, V> poll(Duration timeout) {
        forbidInListener("poll");
        Deadline deadline = Deadline.after(timeout);
        while (true) {
            Optional<Rebalance> rebalance;
            synchronized (cluster) {
                requireAwake();
                rebalance = Optional.ofNullable(membership).flatMap(MockMembership::begin);
                if (rebalance.isEmpty()) {
                    List<ConsumerRecord<K, V>> records = pollOnce();
                    if (!records.isEmpty() || deadline.hasPassed()) {
                        return new ConsumerRecords<>(records);
                    }
                    cluster.awaitChange(deadline);
                }
            }
            rebalance.ifPresent(this::tell);
        }
    }

    @Override
    public void commitSync() {
        commitSync(progress());
    }

    @Override
    public void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets) {
        change(() -> {
            member().commit(offsets);
            requireAwake();
        });
    }

    @Override
    public void commitAsync() {
        commitAsync((offsets, failure) ->
                Optional.ofNullable(failure).ifPresent(why -> LOG.warn("A commit failed. {}", why.getMessage())));
    }

    @Override
    public void commitAsync(CommitCallback callback) {
        commitAsync(progress(), callback);
    }

    @Override
    public void commitAsync(Map<TopicPartition, OffsetAndMetadata> offsets, CommitCallback callback) {
        NotWrittenException failure = null;
        try {
            change(() -> member().commit(offsets));
        } catch (NotWrittenException refused) {
            failure = refused;
        }
        try {
            callback.onOutcome(Map.copyOf(offsets), failure);
        } catch (RuntimeException thrown) {
            LOG.error("A commit's callback threw", thrown);
        }
    }

    @Override
    public Map<TopicPartition, OffsetAndMetadata> committed(Collection<TopicPartition> partitions) {
        MockGroup group = member().group();
        return awaitTransactions(() -> partitions.stream().anyMatch(group::isPending)
                ? Optional.empty()
                : Optional.of(each(partitions, log -> group.offsetOf(log.partition()))));
    }

    @Override
    public GroupMetadata groupMetadata() {
        return locked(member()::metadata);
    }

    @Override
    public void seek(TopicPartition partition, long offset) {
        seek(partition, Position.at(offset));
    }

    @Override
    public void seek(TopicPartition partition, Position position) {
        change(() -> reading.seek(partition, requireNonNull(position, "position")));
    }

    @Override
    public void seekToBeginning(Collection<TopicPartition> partitions) {
        change(() -> reading.seek(partitions, log -> 0));
    }

    @Override
    public void seekToEnd(Collection<TopicPartition> partitions) {
        change(() -> reading.seek(partitions, this::endOf));
    }

    @Override
    public void seekToTime(Collection<TopicPartition> partitions, Instant time) {
        change(() -> reading.seek(
                partitions,
                log -> log.firstAt(time, reading.readsCommitted())
                        .map(ConsumerRecord::offset)
                        .orElse(endOf(log))));
    }

    @Override
    public Position position(TopicPartition partition) {
        return awaitTransactions(() -> reading.position(partition));
    }

    @Override
    public OptionalLong currentLag(TopicPartition partition) {
        return locked(() -> reading.lag(partition));
    }

    @Override
    public Map<TopicPartition, Long> beginningOffsets(Collection<TopicPartition> partitions) {
        return each(partitions, log -> Optional.of(0L));
    }

    @Override
    public Map<TopicPartition, EndOffset> endOffsets(Collection<TopicPartition> partitions) {
        return each(partitions, log -> Optional.of(new EndOffset(endOf(log), true)));
    }

    @Override
    public Map<TopicPartition, OffsetAndTimestamp> offsetsForTimes(Map<TopicPartition, Instant> times) {
        return each(
                times.keySet(),
                log -> log.firstAt(requireNonNull(times.get(log.partition())), reading.readsCommitted())
                        .map(record -> new OffsetAndTimestamp(record.offset(), record.timestampMillis())));
    }

    @Override
    public void pause(Collection<TopicPartition> partitions) {
        change(() -> reading.setPaused(partitions, true));
    }

    @Override
    public void resume(Collection<TopicPartition> partitions) {
        change(() -> reading.setPaused(partitions, false));
    }

    @Override
    public Set<TopicPartition> paused() {
        return locked(reading::paused);
    }

    @Override
    public List<PartitionDescription> partitionsFor(String topic) {
        return locked(() -> cluster.describe(topic));
    }

    @Override
    public void wakeup() {
        synchronized (cluster) {
            isWoken = true;
            cluster.notifyAll();
        }
    }

    @Override
    public MetricRegistry metrics() {
        return metrics;
    }

    @Override
    public void close() {
        forbidInListener("close");
        synchronized (cluster) {
            if (isClosed) {
                return;
            }
        }
        try {
            unsubscribe();
        } finally {
            change(() -> isClosed = true);
        }
    }

    @Override
    public void close(Duration timeout) {
        close();
    }

    private void subscribeTo(Subscription subscription, RebalanceListener next) {
        forbidInListener("subscribe");
        change(() -> member().subscribe(subscription));
        listener = requireNonNull(next, "listener");
    }

    private List<ConsumerRecord<K, V>> pollOnce() {
        if (!isSubscribed() && reading.assigned().isEmpty()) {
            throw new IllegalStateException("The consumer has no partitions. Call assign or subscribe before poll.");
        }
        Optional.ofNullable(membership).ifPresent(MockMembership::commitIfDue);
        return reading.poll();
    }

    private void tell(Rebalance rebalance) {
        inListener = Thread.currentThread();
        try {
            rebalance.tell(listener);
        } finally {
            inListener = null;
            change(() -> member().end(rebalance));
        }
    }

    private Map<TopicPartition, OffsetAndMetadata> progress() {
        return locked(() -> reading.progress(reading.assigned()));
    }

    private long endOf(MockLog log) {
        return log.endOffset(reading.readsCommitted());
    }

    private <T> Map<TopicPartition, T> each(
            Collection<TopicPartition> partitions, Function<MockLog, Optional<T>> question) {
        return locked(() -> {
            Map<TopicPartition, T> answers = new TreeMap<>();
            partitions.forEach(partition ->
                    question.apply(cluster.logOf(partition)).ifPresent(answer -> answers.put(partition, answer)));
            return Collections.unmodifiableMap(answers);
        });
    }

    private <T> T awaitTransactions(Supplier<Optional<T>> attempt) {
        Deadline deadline = Deadline.after(apiTimeout);
        synchronized (cluster) {
            while (true) {
                requireAwake();
                Optional<T> result = attempt.get();
                if (result.isPresent() || deadline.hasPassed()) {
                    return result.orElseThrow(() -> new KeelsonException(
                            Reason.OFFSETS_PENDING, "An open transaction holds an offset of the group. End it first."));
                }
                cluster.awaitChange(deadline);
            }
        }
    }

    private boolean isSubscribed() {
        return membership != null && membership.isSubscribed();
    }

    private MockMembership member() {
        if (membership == null) {
            throw new IllegalStateException(
                    "The consumer has no group, so it can neither subscribe nor keep offsets. Set group.id.");
        }
        return membership;
    }

    private void forbidInListener(String method) {
        if (Thread.currentThread().equals(inListener)) {
            throw new IllegalStateException(
                    "A rebalance listener cannot call " + method + ". Call it after the poll has returned.");
        }
    }

    private void requireAwake() {
        requireOpen();
        if (isWoken && !Thread.currentThread().equals(inListener)) {
            isWoken = false;
            throw new WakeupException();
        }
    }

    private void requireOpen() {
        if (isClosed) {
            throw new KeelsonException(Reason.CLOSED, "The consumer is closed.");
        }
    }

    private <T> T locked(Supplier<T> look) {
        synchronized (cluster) {
            requireOpen();
            return look.get();
        }
    }

    private void change(Runnable action) {
        synchronized (cluster) {
            requireOpen();
            action.run();
            cluster.notifyAll();
        }
    }
}
