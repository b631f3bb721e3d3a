package io.keelson.client.threaded;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.MetricRegistry;
import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.ConsumerRecords;
import io.keelson.client.Deserializer;
import io.keelson.client.EndOffset;
import io.keelson.client.KeelsonException;
import io.keelson.client.OffsetAndTimestamp;
import io.keelson.client.PartitionDescription;
import io.keelson.client.Position;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.client.TroubleListener;
import io.keelson.client.WakeupException;
import io.keelson.client.fetch.Assignment;
import io.keelson.client.fetch.ConsumerOptions;
import io.keelson.client.fetch.Fetcher;
import io.keelson.client.fetch.FoundOffset;
import io.keelson.client.fetch.OffsetTarget;
import io.keelson.client.session.Reply;
import io.keelson.client.session.TopicView;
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
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The {@link Consumer} that applications get. Its lock guards the assignment, and is never held during a wait. */
public final class ThreadedConsumer<K, V> implements Consumer<K, V> {
    private final MetricRegistry metrics = new MetricRegistry();
    private final Doorbell doorbell = new Doorbell();
    private final AtomicBoolean woken = new AtomicBoolean();
    private final ClientThreads threads;
    private final int apiTimeoutMillis;
    private final Fetcher fetcher;
    private final Assignment<K, V> assignment;

    public ThreadedConsumer(
            Settings settings, Deserializer<K> keys, Deserializer<V> values, @Nullable TroubleListener listener) {
        ConsumerOptions options = ConsumerOptions.from(settings);
        ClientThreads started = new ClientThreads("consumer", settings, listener);
        this.threads = started;
        this.apiTimeoutMillis = started.session().options().apiTimeoutMillis();
        this.fetcher = started.compute(() -> new Fetcher(started.session(), options, metrics));
        this.assignment = new Assignment<>(fetcher, keys, values, metrics, doorbell::ring);
        started.onBroken(why -> doorbell.ring());
    }

    @Override
    public void assign(Collection<TopicPartition> partitions) {
        change(() -> assignment.assign(partitions));
    }

    @Override
    public Set<TopicPartition> assignment() {
        return locked(assignment::partitions);
    }

    @Override
    public ConsumerRecords<K, V> poll(Duration timeout) {
        Supplier<Optional<List<ConsumerRecord<K, V>>>> attempt =
                () -> Optional.of(locked(assignment::poll)).filter(records -> !records.isEmpty());
        return new ConsumerRecords<>(waitFor(attempt, Deadline.after(timeout)).orElse(List.of()));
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
        return waitFor(() -> locked(() -> assignment.position(partition)), Deadline.afterMillis(apiTimeoutMillis))
                .orElseThrow(() -> {
                    Trouble why = threads.compute(() -> fetcher.troubleIn(partition));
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
        threads.close(new Trouble(Reason.CLOSED, "The consumer is closed."));
        doorbell.ring();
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

    /** Waits for an operation of the core, which has its own timeout, in a way that a wakeup can end. */
    @SuppressWarnings("FutureReturnValueIgnored")
    private <T> T ask(java.util.function.Consumer<Reply<T>> operation) {
        CompletableFuture<T> result = threads.submit(operation);
        result.whenComplete((value, failure) -> doorbell.ring());
        Supplier<Optional<T>> attempt =
                () -> result.isDone() ? Optional.of(ClientThreads.await(result)) : Optional.empty();
        return waitFor(attempt, Deadline.afterMillis(Long.MAX_VALUE)).orElseThrow();
    }

    private <T> Optional<T> waitFor(Supplier<Optional<T>> attempt, Deadline deadline) {
        try {
            while (true) {
                long seen = doorbell.rings();
                if (woken.getAndSet(false)) {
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
