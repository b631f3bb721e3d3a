package io.keelson.chaos.workload;

import static io.keelson.model.Invariant.check;

import com.codahale.metrics.MetricRegistry;
import io.keelson.chaos.history.Content;
import io.keelson.chaos.history.Writes;
import io.keelson.client.NotWrittenException;
import io.keelson.client.Reason;
import io.keelson.client.SendCallback;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.client.produce.OutgoingRecord;
import io.keelson.client.produce.ProducerCore;
import io.keelson.client.produce.ProducerOptions;
import io.keelson.client.produce.TopicBuffer;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.settings.Settings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * An idempotent producer with {@code acks=all} that sends unique values and records how each ended. It keeps its rate
 * whatever the cluster does, so that a stall shows as latency. Make it and call it on its loop.
 */
public final class Writer {
    private static final long TICK_MILLIS = 10;

    /** After a pause, a writer makes up for no more than this. */
    private static final long MAX_ARREARS_MILLIS = 200;

    private static final long LOOKUP_TIMEOUT_MILLIS = 5000;

    private final String name;
    private final ClientContext context;
    private final Loop loop;
    private final Writes writes;
    private final Load load;
    private final Listener listener;
    private final ClusterSession session;
    private final ProducerCore producer;
    private final Alarm ticks;
    private final Set<String> topicsSought = new HashSet<>();

    /** For each partition, when the latest write that committed there was sent. */
    private final Map<TopicPartition, Long> committedSendNanos = new HashMap<>();

    private long lastTickMillis;
    private long owedMilliRecords;
    private int pending;

    /** Hears of each commit, on the loop. */
    public interface Listener {
        Listener NONE = (partition, sentNanos, committedNanos) -> {};

        void onCommitted(TopicPartition partition, long sentNanos, long committedNanos);
    }

    /**
     * Starts to write, as soon as the topics exist.
     *
     * @param name differs from that of every other writer of the history
     * @param settings from {@link ProducerSettings}: the bootstrap servers, and any linger, codec, timeout and so on
     */
    public Writer(String name, ClientContext context, Settings settings, Load load, Listener listener) {
        ProducerOptions options = ProducerOptions.from(settings);
        check(options.isIdempotent(), "a writer is idempotent, or its history proves nothing", name);
        this.name = name;
        this.context = context;
        this.loop = context.loop();
        this.writes = context.history().writes();
        this.load = load;
        this.listener = listener;
        this.session = context.openSession(settings);
        this.producer = new ProducerCore(session, options, new MetricRegistry(), loop, () -> {});
        this.lastTickMillis = loop.nowMillis();
        this.ticks = loop.repeat(TICK_MILLIS, this::sendWhatIsDue);
    }

    /** Whether each partition has committed a write that was sent at that time of the loop's clock, or later. */
    public boolean hasCommittedEverywhereSince(long nanos) {
        return load.partitions().stream()
                .allMatch(partition -> committedSendNanos.getOrDefault(partition, -1L) >= nanos);
    }

    /** Sends no more. The sends under way go on. */
    public void stop() {
        ticks.cancel();
    }

    /** Whether every send so far has ended. */
    public boolean isSettled() {
        return pending == 0;
    }

    /** Gives up the sends that are under way, which then end as refused or unknown, and closes the links. */
    public void close() {
        stop();
        producer.abort(new Trouble(Reason.CLOSED, "The writer was closed."), session::close);
    }

    private void sendWhatIsDue() {
        long nowMillis = loop.nowMillis();
        owedMilliRecords += Math.min(nowMillis - lastTickMillis, MAX_ARREARS_MILLIS) * load.recordsPerSecond();
        lastTickMillis = nowMillis;
        for (; owedMilliRecords >= 1000; owedMilliRecords -= 1000) {
            TopicPartition partition = load.partitions()
                    .get(context.random().nextInt(load.partitions().size()));
            TopicBuffer buffer = producer.outbox().bufferOf(partition.topic());
            if (buffer != null
                    && partition.partition() < buffer.topic().partitions().size()) {
                send(buffer, partition);
            } else if (topicsSought.add(partition.topic())) {
                Runnable done = () -> topicsSought.remove(partition.topic());
                producer.lookUp(
                        partition.topic(),
                        partition.partition(),
                        LOOKUP_TIMEOUT_MILLIS,
                        Reply.of(found -> done.run(), failure -> done.run()));
            }
        }
    }

    private void send(TopicBuffer buffer, TopicPartition partition) {
        Content content = load.next(writes.acknowledgedEndOffset(partition), context.random());
        long nowMillis = loop.wallClockMillis();
        int write = writes.send(name, partition, content, nowMillis);
        long sentNanos = loop.nowNanos();
        SendCallback callback = (receipt, failure) -> {
            pending--;
            if (receipt != null) {
                writes.committed(write, receipt.offset());
                committedSendNanos.merge(partition, sentNanos, Math::max);
                listener.onCommitted(partition, sentNanos, loop.nowNanos());
            } else if (failure instanceof NotWrittenException) {
                writes.refused(write);
            } else {
                writes.unknown(write);
            }
        };
        OutgoingRecord record = new OutgoingRecord(
                partition.partition(),
                nowMillis,
                content.keyBytes(),
                content.valueOf(write),
                content.headersOf(write),
                callback);
        if (offer(buffer, record)) {
            pending++;
        } else {
            writes.refused(write);
        }
    }

    private static boolean offer(TopicBuffer buffer, OutgoingRecord record) {
        try {
            return buffer.offer(record);
        } catch (NotWrittenException refused) {
            return false;
        }
    }
}
