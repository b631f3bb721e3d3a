package io.keelson.state;

import io.keelson.client.KeelsonException;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.threaded.Deadline;
import io.keelson.client.threaded.Reach;
import io.keelson.client.threaded.TransactionalLoop;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The {@link Table} that applications get. Its thread owns the follower, and writes the copy. */
final class FollowedTable<K, V> extends TypedView<K, V> implements Table<K, V>, Follower.Observer {
    private static final Logger LOG = LoggerFactory.getLogger(FollowedTable.class);
    private static final Duration POLL = Duration.ofMillis(20);
    private static final Duration RETRY = Duration.ofMillis(200);

    private final Table.@Nullable Listener<K, V> listener;
    private final Follower follower;
    private final @Nullable StateFolder folder;
    private final Thread thread;
    private final Queue<CompletableFuture<Boolean>> newWaiters = new ConcurrentLinkedQueue<>();

    /** With the goals that each has been set so far. */
    private final Map<CompletableFuture<Boolean>, Map<TopicPartition, Goal>> waiters = new LinkedHashMap<>();

    /** Until it has once had no lag, a value may have been compacted away in favour of one that it has yet to read. */
    private final Set<TopicPartition> whole = new HashSet<>();

    private List<TopicPartition> partitions = List.of();
    private volatile String obstacle = "";
    private volatile @Nullable KeelsonException endedBy;

    FollowedTable(
            Copy copy,
            String topic,
            Codec<K> keys,
            Codec<V> values,
            Table.@Nullable Listener<K, V> listener,
            Reach reach,
            @Nullable StateFolder folder) {
        super(copy, topic, keys, values);
        this.listener = listener;
        this.follower = new Follower(reach);
        this.folder = folder;
        this.thread = new Thread(this::run, "keelson-table-" + topic);
    }

    Table<K, V> start() {
        thread.setDaemon(true);
        thread.start();
        return this;
    }

    @Override
    public void awaitCaughtUp(Duration timeout) {
        if (Thread.currentThread().equals(thread)) {
            throw new IllegalStateException("A table's listener cannot wait for the table. Wait on another thread.");
        }
        CompletableFuture<Boolean> caughtUp = new CompletableFuture<>();
        newWaiters.add(caughtUp);
        try {
            requireUsable();
            caughtUp.get(Deadline.after(timeout).leftNanos(), TimeUnit.NANOSECONDS);
            requireUsable();
        } catch (TimeoutException | ExecutionException late) {
            String cause = obstacle.isEmpty()
                    ? "It is still reading, or waits for an open transaction or a leader. Give it longer."
                    : obstacle;
            throw new KeelsonException(
                    Reason.TIMED_OUT, "The table of %s has not caught up. %s".formatted(topic, cause));
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt();
            throw new KeelsonException(Reason.INTERRUPTED, "The thread was interrupted while it waited for a table.");
        } finally {
            caughtUp.complete(false);
        }
    }

    @Override
    public void close() {
        endedBy = new KeelsonException(Reason.CLOSED, "The table of " + topic + " is closed.");
        try {
            if (!Thread.currentThread().equals(thread)) {
                thread.join();
            }
        } catch (InterruptedException interrupted) {
            Thread.currentThread().interrupt(); // It closes by itself in a moment.
        }
    }

    @Override
    public void onRebuild(RebuildCause cause) {
        whole.clear();
        waiters.values().forEach(Map::clear);
        tell(heard -> heard.onRebuild(cause));
    }

    @Override
    public void onApplied(List<Entry> entries) {
        for (Entry change : listener == null ? List.<Entry>of() : entries) {
            byte[] value = change.value();
            tell(heard -> heard.onChange(
                    keys.decode(topic, change.key()), value == null ? null : values.decode(topic, value)));
        }
    }

    @Override
    void requireUsable() {
        KeelsonException why = endedBy;
        if (why != null) {
            throw new KeelsonException(why.reason(), why.getMessage(), why.getCause());
        }
    }

    private void run() {
        try {
            while (endedBy == null) {
                turn();
            }
        } catch (RuntimeException | Error fault) {
            LOG.error("The table of {} has stopped", topic, fault);
            endedBy = new KeelsonException(
                    fault instanceof KeelsonException known ? known.reason() : Reason.INTERNAL,
                    "The table of %s has stopped, so make a new one. %s".formatted(topic, fault.getMessage()),
                    fault);
        } finally {
            Stream.concat(newWaiters.stream(), waiters.keySet().stream()).forEach(waiter -> waiter.complete(false));
            follower.close();
            copy.close();
            Optional.ofNullable(folder).ifPresent(StateFolder::close);
        }
    }

    private void turn() {
        for (CompletableFuture<Boolean> waiter = newWaiters.poll(); waiter != null; waiter = newWaiters.poll()) {
            waiters.put(waiter, new HashMap<>());
        }
        waiters.keySet().removeIf(CompletableFuture::isDone);
        try {
            try {
                follow(follower.partitionsOf(topic));
            } finally {
                follower.poll(POLL); // If the topic is gone, this empties the table.
            }
            partitions.stream()
                    .filter(partition -> follower.lag(partition).orElse(1) == 0)
                    .forEach(whole::add);
            answerWaiters();
            obstacle = "";
        } catch (KeelsonException failure) {
            boolean isAbsent = failure.reason() == Reason.UNKNOWN_TOPIC
                    || failure.reason() == Reason.UNKNOWN_PARTITION
                    || failure.reason() == Reason.TOPIC_DELETED;
            if (!isAbsent && !TransactionalLoop.passes(failure)) {
                throw failure;
            }
            if (!obstacle.equals(failure.getMessage())) {
                LOG.warn("The table of {} has to wait. {}", topic, failure.getMessage());
            }
            obstacle = failure.getMessage();
            LockSupport.parkNanos(RETRY.toNanos());
        }
    }

    /** Only a topic that was created again has fewer partitions, and the first of those that stay finds that out. */
    private void follow(List<TopicPartition> latest) {
        if (latest.size() < partitions.size()) {
            follower.unfollow(partitions.subList(latest.size(), partitions.size()));
        }
        partitions = latest;
        follower.follow(latest, copy, this);
    }

    private void answerWaiters() {
        waiters.forEach((waiter, goals) -> {
            partitions.forEach(partition -> goals.computeIfAbsent(partition, follower::goalIn));
            if (whole.containsAll(partitions)
                    && partitions.stream().map(goals::get).allMatch(Goal::isReached)) {
                waiter.complete(true);
            }
        });
    }

    private void tell(java.util.function.Consumer<Table.Listener<K, V>> news) {
        try {
            Optional.ofNullable(listener).ifPresent(news);
        } catch (RuntimeException thrown) {
            LOG.error("The listener of the table of {}, or a deserializer, threw", topic, thrown);
        }
    }
}
