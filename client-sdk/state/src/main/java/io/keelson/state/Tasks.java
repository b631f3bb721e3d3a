package io.keelson.state;

import static java.util.Objects.requireNonNull;

import io.keelson.client.ConsumerRecord;
import io.keelson.client.TopicPartition;
import io.keelson.client.threaded.Deadline;
import io.keelson.client.threaded.ThreadedConsumer;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The tasks of one instance: those that its group has given it, those that it keeps as a standby, and for a while those
 * that it once had. It tells the group how far each is behind, and takes input only for those that run.
 */
final class Tasks implements AutoCloseable {
    private static final Logger LOG = LoggerFactory.getLogger(Tasks.class);

    /** A copy this near replays the rest in a moment. */
    private static final long WARM_LAG = 10_000;

    /** Colder than any copy whose lag is known. */
    private static final long UNKNOWN_LAG = 1L << 62;

    private static final Duration FIRST_REPORT_WAIT = Duration.ofSeconds(3);
    private static final Duration REPORT_INTERVAL = Duration.ofMillis(500);
    private static final Duration FOLLOWING_TURN = Duration.ofMillis(100);
    private static final Duration RESTORE_POLL = Duration.ofMillis(10);

    private final ProcessorOptions options;
    private final int count;
    private final @Nullable StateFolder folder;
    private final Follower follower;
    private final ThreadedConsumer<?, ?> consumer;
    private final Map<Integer, Task> tasks = new TreeMap<>();
    private final Map<Integer, Deadline> keptUntil = new HashMap<>();
    private final Set<TopicPartition> assigned = new HashSet<>();
    private Deadline nextReport = Deadline.after(Duration.ZERO);

    /** @param count how many partitions each input and changelog has */
    Tasks(
            ProcessorOptions options,
            int count,
            @Nullable StateFolder folder,
            Follower follower,
            ThreadedConsumer<?, ?> consumer) {
        this.options = options;
        this.count = count;
        this.folder = folder;
        this.follower = follower;
        this.consumer = consumer;
    }

    /** Opens the copies that an earlier run has left, so that the group knows of them when the instance joins. */
    void takeStock() {
        Set<String> names = folder == null ? Set.of() : Set.copyOf(folder.names());
        IntStream.range(0, count)
                .filter(number -> options.stores().stream()
                        .anyMatch(store -> store.isLogged() && names.contains(Task.copyName(store, number))))
                .forEach(this::keep);
        Deadline deadline = Deadline.after(FIRST_REPORT_WAIT);
        while (!deadline.hasPassed()
                && tasks.values().stream().anyMatch(task -> task.lag().isEmpty())) {
            follower.poll(RESTORE_POLL);
        }
        report();
    }

    Task of(ConsumerRecord<?, ?> record) {
        return requireNonNull(tasks.get(record.partition()));
    }

    void onAssigned(Set<TopicPartition> partitions) {
        consumer.pause(partitions);
        assigned.addAll(partitions);
        for (TopicPartition partition : partitions) {
            if (partition.partition() >= count) {
                throw Changelogs.mismatch("%s has been given more partitions than the %d of the stores."
                        .formatted(partition.topic(), count));
            }
            Task task = keep(partition.partition());
            if (!task.isOwned() && assigned.containsAll(task.inputs())) {
                task.restore();
            }
        }
    }

    void onRevoked(Set<TopicPartition> partitions) {
        assigned.removeAll(partitions);
        for (Task task : tasks.values()) {
            if (task.isOwned() && !assigned.containsAll(task.inputs())) {
                consumer.pause(task.inputs().stream().filter(assigned::contains).toList());
                task.release();
            }
        }
    }

    /** Takes no more of its input until its stores have been read again. */
    void restore(Task task) {
        consumer.pause(task.inputs());
        task.restore();
    }

    /**
     * Gives the changelogs a turn, which is short so that input does not wait for them, and which lasts at least until
     * the deadline. Returns whether they need another at once.
     */
    boolean follow(Deadline atLeast) {
        assigned.forEach(partition -> keep(partition.partition()));
        List<Task> standbys = consumer.standby().stream()
                .filter(number -> number < count)
                .map(this::keep)
                .toList();
        advance();
        Deadline turn = Deadline.after(FOLLOWING_TURN);
        boolean isBehind;
        do {
            isBehind = follower.poll(isRestoring() ? RESTORE_POLL : Duration.ofNanos(atLeast.leftNanos()));
            advance();
        } while (!atLeast.hasPassed() || (isBehind && !turn.hasPassed()));
        standbys.forEach(Task::reportAsStandby);
        if (nextReport.hasPassed()) {
            discardUnused();
            report();
        }
        return isBehind || isRestoring();
    }

    /** Whether more input is waiting than the last poll could take. */
    boolean hasBacklog() {
        return tasks.values().stream()
                .filter(Task::isRunning)
                .flatMap(task -> task.inputs().stream())
                .anyMatch(input -> consumer.currentLag(input).orElse(0) > 0);
    }

    @Override
    public void close() {
        tasks.values().forEach(Task::close);
    }

    private void advance() {
        for (Task task : tasks.values()) {
            if (task.advance()) {
                consumer.resume(task.inputs());
            }
        }
    }

    private boolean isRestoring() {
        return tasks.values().stream().anyMatch(task -> task.isOwned() && !task.isRunning());
    }

    private Task keep(int number) {
        keptUntil.put(number, Deadline.after(options.unusedCopyLife()));
        return tasks.computeIfAbsent(number, absent -> new Task(number, options, folder, follower));
    }

    /** An instance that has not heard from its group cannot know what is unused. */
    private void discardUnused() {
        List<Integer> standby = consumer.standby();
        for (int number : List.copyOf(tasks.keySet())) {
            Task task = requireNonNull(tasks.get(number));
            boolean isWanted =
                    standby.contains(number) || task.inputs().stream().anyMatch(assigned::contains);
            if (!isWanted && requireNonNull(keptUntil.get(number)).hasPassed() && consumer.isAssignmentSettled()) {
                LOG.info("Deleting the copies of partition {}, which other instances keep.", number);
                tasks.remove(number);
                task.discard();
            }
        }
    }

    /** Each change is a write for the group, so lags are rounded to a power of two. */
    private void report() {
        Map<Integer, Long> lags = new HashMap<>();
        tasks.forEach((number, task) -> {
            long lag = task.lag().orElse(UNKNOWN_LAG);
            lags.put(number, lag <= WARM_LAG ? 0 : Long.highestOneBit(lag));
        });
        consumer.reportState(options.standbys(), lags);
        nextReport = Deadline.after(REPORT_INTERVAL);
    }
}
