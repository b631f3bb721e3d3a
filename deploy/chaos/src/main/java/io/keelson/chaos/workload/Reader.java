package io.keelson.chaos.workload;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.MetricRegistry;
import io.keelson.chaos.history.Anomaly;
import io.keelson.chaos.history.Witness;
import io.keelson.chaos.history.Writes;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.Deserializers;
import io.keelson.client.Position;
import io.keelson.client.ReadException;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.fetch.Assignment;
import io.keelson.client.fetch.ConsumerOptions;
import io.keelson.client.fetch.Fetcher;
import io.keelson.client.fetch.OffsetTarget;
import io.keelson.client.session.ClusterSession;
import io.keelson.settings.ConsumerSettings;
import io.keelson.settings.Settings;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A consumer that reads its partitions from offset 0 and records all it is given. Told that its position is deleted, it
 * records that too, and goes on from the start of the log. Make it and call it on its loop.
 */
public final class Reader {
    /** What a consumer may throw before it has found its topic. No fault excuses any other error. */
    public static final Set<Reason> NOT_FOUND_YET =
            Set.of(Reason.UNREACHABLE, Reason.NO_QUORUM, Reason.UNAVAILABLE, Reason.TIMED_OUT, Reason.UNKNOWN_TOPIC);

    private static final long RETRY_MILLIS = 100;

    private final String name;
    private final ClientContext context;
    private final ClusterSession session;
    private final Assignment<byte[], byte[]> assignment;
    private final SortedMap<TopicPartition, Witness> witnesses = new TreeMap<>();
    private final Set<TopicPartition> seekingStart = new HashSet<>();
    private boolean isPollQueued;
    private boolean isClosed;

    /**
     * Starts to read.
     *
     * @param settings from {@link ConsumerSettings}; {@code auto.offset.reset} is ignored, since a reset hides loss
     */
    public Reader(String name, ClientContext context, Settings settings, List<TopicPartition> partitions) {
        SortedMap<String, String> given = new TreeMap<>(settings.given());
        given.put(ConsumerSettings.AUTO_OFFSET_RESET.name(), "none");
        MetricRegistry metrics = new MetricRegistry();
        this.name = name;
        this.context = context;
        this.session = context.openSession(settings);
        Fetcher fetcher = new Fetcher(session, ConsumerOptions.from(new Settings(given)), metrics);
        this.assignment =
                new Assignment<>(fetcher, Deserializers.bytes(), Deserializers.bytes(), metrics, this::pollSoon);
        assignment.assign(partitions);
        for (TopicPartition partition : partitions) {
            witnesses.put(partition, context.history().addReader(name, partition));
            seek(partition, 0);
        }
    }

    /** The offset that it will read next. */
    public long position(TopicPartition partition) {
        return witnessOf(partition).nextOffset();
    }

    /** Whether it is past every offset that has been acknowledged to a writer. */
    public boolean hasCaughtUp() {
        Writes writes = context.history().writes();
        return witnesses.keySet().stream()
                .allMatch(partition -> position(partition) >= writes.acknowledgedEndOffset(partition));
    }

    /** Goes back in one partition by up to that many records, which makes its leader read older data. */
    public void seekBack(long maxRecords) {
        TopicPartition partition =
                List.copyOf(witnesses.keySet()).get(context.random().nextInt(witnesses.size()));
        long position = position(partition);
        seek(partition, position - context.random().nextLong(Math.min(position, maxRecords) + 1));
    }

    public void close() {
        isClosed = true;
        assignment.assign(List.of());
        // Behind the tasks by which the assignment closes its feeds.
        context.loop().execute(session::close);
    }

    private void seek(TopicPartition partition, long offset) {
        seekingStart.remove(partition);
        witnessOf(partition).seek(offset);
        assignment.seek(partition, Position.at(offset));
    }

    private void pollSoon() {
        if (!isPollQueued) {
            isPollQueued = true;
            context.loop().execute(this::poll);
        }
    }

    private void poll() {
        isPollQueued = false;
        if (isClosed) {
            return;
        }
        try {
            notePositions();
            List<ConsumerRecord<byte[], byte[]>> records = assignment.poll();
            records.forEach(this::note);
            notePositions();
            if (!records.isEmpty()) {
                pollSoon();
            }
        } catch (ReadException failure) {
            onFailure(failure.partition(), failure);
            pollSoon();
        }
    }

    private void note(ConsumerRecord<byte[], byte[]> record) {
        byte[] header =
                record.headers().isEmpty() ? null : record.headers().get(0).value();
        witnessOf(record.topicPartition()).saw(record.offset(), record.key(), record.value(), header);
    }

    /** A position also moves without records: over a gap, and to the start of the log. */
    private void notePositions() {
        witnesses.forEach((partition, witness) -> assignment.position(partition).ifPresent(position -> {
            if (seekingStart.contains(partition)) {
                noteStart(partition, position.offset());
                // Left to itself, the consumer follows a start that moves again, which would look like a skip.
                seek(partition, position.offset());
            }
            witness.reached(position.offset());
        }));
    }

    private void noteStart(TopicPartition partition, long offset) {
        context.history()
                .deletions()
                .saw(name, partition, offset, context.loop().wallClockMillis());
    }

    private void onFailure(TopicPartition partition, ReadException failure) {
        if (failure.reason() == Reason.OFFSET_OUT_OF_RANGE) {
            noteStart(partition, failure.offset().orElseThrow() + 1);
            seekingStart.add(partition);
            assignment.seek(List.of(partition), OffsetTarget.BEGINNING);
            return;
        }
        assignment.setPaused(List.of(partition), true);
        if (position(partition) > 0 || !NOT_FOUND_YET.contains(failure.reason())) {
            context.history()
                    .report(
                            Anomaly.Kind.STUCK,
                            "%s offset %s: %s was stopped by %s: %s"
                                    .formatted(
                                            partition,
                                            position(partition),
                                            name,
                                            failure.reason(),
                                            failure.getMessage()));
            return;
        }
        context.loop().schedule(RETRY_MILLIS, () -> {
            if (!isClosed) {
                seek(partition, 0);
                assignment.setPaused(List.of(partition), false);
            }
        });
    }

    private Witness witnessOf(TopicPartition partition) {
        return requireNonNull(witnesses.get(partition));
    }
}
