package io.keelson.client.threaded;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.MetricRegistry;
import io.keelson.client.CommitCallback;
import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.ConsumerRecords;
import io.keelson.client.Deserializer;
import io.keelson.client.EndOffset;
import io.keelson.client.GroupMetadata;
import io.keelson.client.KeelsonException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.OffsetAndTimestamp;
import io.keelson.client.PartitionDescription;
import io.keelson.client.Position;
import io.keelson.client.Reason;
import io.keelson.client.RebalanceListener;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.client.TroubleListener;
import io.keelson.client.WakeupException;
import io.keelson.client.fetch.Assignment;
import io.keelson.client.fetch.ConsumerOptions;
import io.keelson.client.fetch.Fetcher;
import io.keelson.client.fetch.FoundOffset;
import io.keelson.client.fetch.OffsetTarget;
import io.keelson.client.group.GroupOptions;
import io.keelson.client.group.GroupReader;
import io.keelson.client.group.Subscription;
import io.keelson.client.session.Reply;
import io.keelson.client.session.TopicView;
import io.keelson.proto.v1.KeptState;
import io.keelson.settings.Settings;
import io.keelson.wire.grpc.Dialling;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The {@link Consumer} that applications get. Its monitor guards the assignment and the group, and is never held during
 * a wait or while the rebalance listener runs.
 */
public final class ThreadedConsumer<K, V> implements Consumer<K, V> {

    private static final Logger LOG = LoggerFactory.getLogger(ThreadedConsumer.class);

    private final MetricRegistry metrics = new MetricRegistry();
    private final Doorbell doorbell = new Doorbell();
    private final AtomicBoolean woken = new AtomicBoolean();
    private final ClientThreads threads;
    private final int apiTimeoutMillis;
    private final Fetcher fetcher;
    private final Assignment<K, V> assignment;
    private final @Nullable GroupReader<K, V> group;

    private final Rebalances rebalances;

    public ThreadedConsumer(
            Settings settings,
            Optional<GroupOptions> groupOptions,
            Deserializer<K> keys,
            Deserializer<V> values,
            @Nullable TroubleListener listener) {
        this(settings, groupOptions, keys, values, listener, Optional.empty());
    }

    ThreadedConsumer(
            Settings settings,
            Optional<GroupOptions> groupOptions,
            Deserializer<K> keys,
            Deserializer<V> values,
            @Nullable TroubleListener listener,
            Optional<Dialling> lent) {
        ConsumerOptions options = ConsumerOptions.from(settings);
        ClientThreads started = new ClientThreads("consumer", settings, listener, lent);
        this.threads = started;
        this.apiTimeoutMillis = started.session().options().apiTimeoutMillis();
        this.fetcher = started.compute(() -> new Fetcher(started.session(), options, metrics));
        Assignment<K, V> partitions = new Assignment<>(fetcher, keys, values, metrics, doorbell::ring);
        this.assignment = partitions;
        this.group = groupOptions
                .map(terms -> started.compute(
                        () -> new GroupReader<>(started.session(), terms, partitions, metrics, doorbell::ring)))
                .orElse(null);
        this.rebalances = new Rebalances(started, this);
        started.onBroken(why -> doorbell.ring());
    }

    @Override
    public void assign(Collection<TopicPartition> partitions) {
        rebalances.forbidInListener("assign");
        change(group == null ? () -> assignment.assign(partitions) : () -> group().assign(partitions));
    }

    @Override
    public void subscribe(Collection<String> topics) {
        subscribe(topics, Rebalances.NO_LISTENER);
    }

    @Override
    public void subscribe(Collection<String> topics, RebalanceListener listener) {
        subscribeTo(Subscription.to(topics), listener);
    }

    @Override
    public void subscribe(Pattern pattern) {
        subscribe(pattern, Rebalances.NO_LISTENER);
    }

    @Override
    public void subscribe(Pattern pattern, RebalanceListener listener) {
        subscribeTo(Subscription.matching(pattern), listener);
    }

    @Override
    public void unsubscribe() {
        if (group == null) {
            assign(List.of());
        } else {
            rebalances.forbidInListener("unsubscribe");
            threads.requireOpen();
            rebalances.leave(group, group::unsubscribe, Deadline.afterMillis(apiTimeoutMillis));
        }
    }

    @Override
    public Set<String> subscription() {
        return locked(() -> Set.copyOf(Optional.ofNullable(group)
                .flatMap(GroupReader::subscription)
                .map(Subscription::topics)
                .orElse(List.of())));
    }

    @Override
    public boolean isAssignmentSettled() {
        return locked(group()::isSettled);
    }

    @Override
    public Set<TopicPartition> assignment() {
        return locked(assignment::partitions);
    }

    @Override
    public ConsumerRecords<K, V> poll(Duration timeout) {
        rebalances.forbidInListener("poll");
        Supplier<Optional<List<ConsumerRecord<K, V>>>> attempt =
                () -> Optional.of(pollOnce()).filter(records -> !records.isEmpty());
        return new ConsumerRecords<>(waitFor(attempt, Deadline.after(timeout)).orElse(List.of()));
    }

    @Override
    public void commitSync() {
        await(locked(() -> commit(group().progress())));
    }

    @Override
    public void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets) {
        await(locked(() -> commit(offsets)));
    }

    @Override
    public void commitAsync() {
        commitAsync((offsets, failure) -> {
            if (failure != null) {
                LOG.warn("A commit failed. {}", failure.getMessage());
            }
        });
    }

    @Override
    public void commitAsync(CommitCallback callback) {
        change(() -> commitAsync(group().progress(), callback));
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void commitAsync(Map<TopicPartition, OffsetAndMetadata> offsets, CommitCallback callback) {
        requireNonNull(callback, "callback");
        Map<TopicPartition, OffsetAndMetadata> copy = Collections.unmodifiableMap(new TreeMap<>(offsets));
        change(() -> commit(copy)
                .whenComplete((committed, wrapper) -> threads.callbacks().execute(() -> {
                    try {
                        callback.onOutcome(copy, wrapper == null ? null : (KeelsonException) wrapper.getCause());
                    } catch (RuntimeException thrown) {
                        LOG.error("A commit's callback threw", thrown);
                    }
                })));
    }

    @Override
    public Map<TopicPartition, OffsetAndMetadata> committed(Collection<TopicPartition> partitions) {
        return await(locked(() ->
                threads.<Map<TopicPartition, OffsetAndMetadata>>track(reply -> group().committed(partitions, reply))));
    }

    @Override
    public GroupMetadata groupMetadata() {
        return locked(group()::groupMetadata);
    }

    @Override
    public void seek(TopicPartition partition, long offset) {
        seek(partition, Position.at(offset));
    }

    @Override
    public void seek(TopicPartition partition, Position position) {
        requireNonNull(position, "position");
        change(() -> assignment.seek(partition, position));
    }

    @Override
    public void seekToBeginning(Collection<TopicPartition> partitions) {
        change(() -> assignment.seek(partitions, OffsetTarget.BEGINNING));
    }

    @Override
    public void seekToEnd(Collection<TopicPartition> partitions) {
        change(() -> assignment.seek(partitions, OffsetTarget.END));
    }

    @Override
    public void seekToTime(Collection<TopicPartition> partitions, Instant time) {
        change(() -> assignment.seek(partitions, OffsetTarget.time(time.toEpochMilli())));
    }

    @Override
    public Position position(TopicPartition partition) {
        Supplier<Optional<Position>> look =
                () -> group == null ? assignment.position(partition) : group.position(partition);
        return waitFor(() -> locked(look), Deadline.afterMillis(apiTimeoutMillis))
                .orElseThrow(() -> {
                    Trouble why = locked(() -> assignment.awaitsGroup(partition))
                            ? new Trouble(
                                    Reason.TIMED_OUT,
                                    ("The group has not settled where %s starts. Check the cluster's health,"
                                                    + " and whether an open transaction holds its offset.")
                                            .formatted(partition))
                            : threads.compute(() -> fetcher.troubleIn(partition));
                    return new KeelsonException(why.reason(), why.message());
                });
    }

    @Override
    public OptionalLong currentLag(TopicPartition partition) {
        return locked(() -> assignment.lag(partition));
    }

    @Override
    public Map<TopicPartition, Long> beginningOffsets(Collection<TopicPartition> partitions) {
        return find(partitions, partition -> OffsetTarget.BEGINNING, FoundOffset::offset);
    }

    @Override
    public Map<TopicPartition, EndOffset> endOffsets(Collection<TopicPartition> partitions) {
        return find(
                partitions,
                partition -> OffsetTarget.KNOWN_END,
                found -> new EndOffset(found.offset(), found.isExact()));
    }

    @Override
    public Map<TopicPartition, OffsetAndTimestamp> offsetsForTimes(Map<TopicPartition, Instant> times) {
        return find(
                times.keySet(),
                partition ->
                        OffsetTarget.time(requireNonNull(times.get(partition)).toEpochMilli()),
                found -> new OffsetAndTimestamp(found.offset(), found.timestampMillis()));
    }

    @Override
    public void pause(Collection<TopicPartition> partitions) {
        change(() -> assignment.setPaused(partitions, true));
    }

    @Override
    public void resume(Collection<TopicPartition> partitions) {
        change(() -> assignment.setPaused(partitions, false));
    }

    @Override
    public Set<TopicPartition> paused() {
        return locked(assignment::paused);
    }

    @Override
    public List<PartitionDescription> partitionsFor(String topic) {
        requireNonNull(topic, "topic");
        return this.<TopicView>ask(reply -> threads.session().lookUp(topic, 0, false, apiTimeoutMillis, reply))
                .describePartitions();
    }

    @Override
    public void wakeup() {
        woken.set(true);
        doorbell.ring();
    }

    @Override
    public MetricRegistry metrics() {
        return metrics;
    }

    @Override
    public void close() {
        close(Duration.ofMillis(threads.session().options().requestTimeoutMillis()));
    }

    @Override
    public void close(Duration timeout) {
        rebalances.forbidInListener("close");
        Deadline deadline = Deadline.after(timeout);
        try {
            if (group != null) {
                rebalances.leave(group, group::close, deadline);
            }
        } finally {
            threads.close(new Trouble(Reason.CLOSED, "The consumer is closed."));
            doorbell.ring();
        }
    }

    /** As {@link GroupReader#report}, with the lags by partition number. */
    public void reportState(int standbys, Map<Integer, Long> lags) {
        change(() -> group().report(KeptState.newBuilder()
                .setStandbys(standbys)
                .putAllLags(new TreeMap<>(lags))
                .build()));
    }

    /** As {@link GroupReader#standby}. */
    public List<Integer> standby() {
        return locked(group()::standby);
    }

    /** Asks where the partition ends, and in which topic of its name, once its leader can vouch for that. */
    public CompletableFuture<Position> askForEnd(TopicPartition partition) {
        return threads.submit(reply -> fetcher.findEnd(partition, reply));
    }

    private void subscribeTo(Subscription subscription, RebalanceListener listener) {
        requireNonNull(listener, "listener");
        rebalances.forbidInListener("subscribe");
        change(() -> {
            group().subscribe(subscription);
            rebalances.setListener(listener);
        });
    }

    private List<ConsumerRecord<K, V>> pollOnce() {
        if (group == null) {
            return locked(assignment::poll);
        }
        rebalances.catchUp(group);
        return locked(group::poll);
    }

    private CompletableFuture<Map<TopicPartition, OffsetAndMetadata>> commit(
            Map<TopicPartition, OffsetAndMetadata> offsets) {
        return threads.track(reply -> group().commit(offsets, reply));
    }

    private GroupReader<K, V> group() {
        if (group == null) {
            throw new IllegalStateException(
                    "The consumer has no group, so it can neither subscribe nor keep offsets. Set group.id.");
        }
        return group;
    }

    private <T> Map<TopicPartition, T> find(
            Collection<TopicPartition> partitions,
            Function<TopicPartition, OffsetTarget> targetOf,
            Function<FoundOffset, T> translate) {
        Map<TopicPartition, OffsetTarget> targets = new TreeMap<>();
        partitions.forEach(partition -> targets.put(partition, targetOf.apply(partition)));
        Map<TopicPartition, FoundOffset> found = ask(reply -> fetcher.findOffsets(targets, reply));
        Map<TopicPartition, T> translated = new TreeMap<>();
        found.forEach((partition, offset) -> translated.put(partition, translate.apply(offset)));
        return Collections.unmodifiableMap(translated);
    }

    private <T> T ask(java.util.function.Consumer<Reply<T>> operation) {
        return await(threads.submit(operation));
    }

    /** Waits for an operation of the core, which has its own timeout, in a way that a wakeup can end. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private <T> T await(CompletableFuture<T> result) {
        result.whenComplete((value, failure) -> doorbell.ring());
        Supplier<Optional<T>> attempt =
                () -> result.isDone() ? Optional.of(ClientThreads.await(result)) : Optional.empty();
        return waitFor(attempt, Deadline.afterMillis(Long.MAX_VALUE)).orElseThrow();
    }

    private <T> Optional<T> waitFor(Supplier<Optional<T>> attempt, Deadline deadline) {
        try {
            while (true) {
                long seen = doorbell.rings();
                // A wakeup is kept for after the listener, whose last commit it would otherwise cut short.
                if (!rebalances.isInListener() && woken.getAndSet(false)) {
                    throw new WakeupException();
                }
                Optional<T> result = attempt.get();
                if (result.isPresent() || !doorbell.awaitRingAfter(seen, deadline)) {
                    return result;
                }
            }
        } catch (InterruptedException interrupted) {
            throw ClientThreads.interrupted();
        }
    }

    private synchronized <T> T locked(Supplier<T> look) {
        threads.requireOpen();
        return look.get();
    }

    private synchronized void change(Runnable action) {
        threads.requireOpen();
        action.run();
    }
}
