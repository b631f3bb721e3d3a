package io.keelson.client.fetch;

import static java.util.Objects.requireNonNull;

import io.keelson.batch.RecordBatch;
import io.keelson.client.KeelsonException;
import io.keelson.client.Position;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.client.session.Backoff;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Diagnosis;
import io.keelson.client.session.Reply;
import io.keelson.client.session.TopicView;
import io.keelson.loop.Alarm;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.FetchResult;
import io.keelson.proto.v1.Isolation;
import io.keelson.proto.v1.Subscribe;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * One unbroken run of reading in one partition: it finds the topic, then the offset, and then follows the leader. A
 * seek makes a new feed, so nothing that was fetched before it can be mistaken for what comes after. Runs on the loop;
 * only the arrivals and the end offset are for the thread that polls.
 */
final class Feed {
    /**
     * Where to begin: a position, or else a target. With an id, only the topic with that id will do.
     *
     * @param isGranted whether a group gave the partition, and so will take it back if its topic is deleted
     */
    record Start(
            @Nullable TopicId topicId,
            boolean isGranted,
            @Nullable Position position,
            OffsetTarget target) {}

    private static final long LOOK_AGAIN_MILLIS = 50;

    private final TopicPartition partition;
    private final Start start;
    private final Fetcher fetcher;
    private final ClusterSession session;
    private final Prefetch prefetch;
    private final Runnable onArrival;
    private final Backoff backoff;
    private final Queue<Arrival> arrivals = new ConcurrentLinkedQueue<>();
    private volatile long endOffset = -1;

    private @Nullable TopicId topicId;
    private @Nullable Position next;
    private Alarm pending = Alarm.NONE;
    private @Nullable FetchStream stream;
    private long subscription;
    private long creditBytes;
    private long heldBytes;
    private long heldUpSinceMillis = Long.MAX_VALUE;
    private @Nullable Refusal lastRefusal;

    /** Whether it was asked for the beginning, and has yet to get an answer from there. */
    private boolean seeksBeginning;

    /** The position that was outside the log, while another is being looked for. */
    private OptionalLong resetFromOffset = OptionalLong.empty();

    Feed(TopicPartition partition, Start start, Fetcher fetcher, Runnable onArrival) {
        this.partition = partition;
        this.start = start;
        this.fetcher = fetcher;
        this.session = fetcher.session();
        this.prefetch = fetcher.prefetch();
        this.onArrival = onArrival;
        this.backoff = session.backoff(this::follow);
    }

    Queue<Arrival> arrivals() {
        return arrivals;
    }

    /** How far the isolation level lets it read. Negative until a leader has said. */
    long endOffset() {
        return endOffset;
    }

    void open() {
        prefetch.feeds().add(this);
        if (start.isGranted()) {
            awaitGrantedTopic();
            return;
        }
        if (start.topicId() != null) {
            bind(start.topicId());
            return;
        }
        Alarm lookup = session.lookUp(
                partition.topic(),
                partition.partition(),
                false,
                ClusterSession.FOREVER_MILLIS,
                Reply.of(topic -> bind(topic.id()), this::fail));
        pending = topicId == null ? lookup : pending;
    }

    /** Stops, and frees what it holds. */
    void close() {
        stop();
        release(heldBytes);
    }

    /** The thread that polls has finished with this much. */
    void release(long sizeBytes) {
        heldBytes -= sizeBytes;
        prefetch.hold(-sizeBytes);
        long shareBytes = prefetch.shareBytes();
        long dueBytes = shareBytes - heldBytes - creditBytes;
        if (stream != null && dueBytes > shareBytes / 4) {
            creditBytes += dueBytes;
            stream.grant(subscription, (int) dueBytes);
        }
    }

    void onMetadata() {
        backoff.reset();
        follow();
    }

    long heldUpSinceMillis() {
        return heldUpSinceMillis;
    }

    Trouble trouble() {
        return session.diagnosis().ofRead(partition, lastRefusal);
    }

    void onResult(FetchResult result) {
        List<RecordBatch> batches;
        try {
            batches = RecordBatch.split(result.getBatches());
        } catch (RefusedException malformed) {
            fail(
                    Diagnosis.of(partition, malformed.refusal()),
                    OptionalLong.of(requireNonNull(next).offset()));
            return;
        }
        backoff.reset();
        lastRefusal = null;
        seeksBeginning = false;
        heldUpSinceMillis = Long.MAX_VALUE;
        boolean stopsAtTransactions = fetcher.options().isolation() == Isolation.READ_COMMITTED;
        endOffset = Math.max(endOffset, stopsAtTransactions ? result.getLastStableOffset() : result.getHighWatermark());
        int sizeBytes = result.getBatches().size();
        creditBytes -= sizeBytes;
        heldBytes += sizeBytes;
        prefetch.hold(sizeBytes);
        if (!batches.isEmpty()) {
            arrivals.add(new Arrival.Marks(
                    result.getLogStartOffset(), result.getCompactedEndOffset(), result.getTombstoneEndOffset()));
            batches.forEach(batch -> arrivals.add(new Arrival.Fetched(batch)));
            RecordBatch last = batches.get(batches.size() - 1);
            next = Positions.of(result.getNextOffset(), last.leaderEpoch(), null);
            deliver(new Arrival.Moved(next));
        } else if (result.getNextOffset() > requireNonNull(next).offset()) {
            next = new Position(result.getNextOffset(), next.leaderEpoch(), Optional.empty());
            deliver(new Arrival.Moved(next));
        }
    }

    /** The subscription has ended. */
    void onRefused(Refusal refusal, FetchResult result) {
        stream = null;
        long offset = requireNonNull(next).offset();
        Optional<OffsetTarget> reset = fetcher.options().resetTarget();
        if (refusal.isRetriable()) {
            lastRefusal = refusal;
            heldUpSinceMillis = Math.min(heldUpSinceMillis, session.loop().nowMillis());
            backoff.start();
        } else if (refusal.code() == ErrorCode.OFFSET_OUT_OF_RANGE && seeksBeginning) {
            locate(OffsetTarget.BEGINNING); // Retention has moved it since it was found.
        } else if (refusal.code() == ErrorCode.OFFSET_OUT_OF_RANGE && reset.isPresent()) {
            fetcher.resets().inc();
            resetFromOffset = OptionalLong.of(offset);
            locate(reset.get());
        } else {
            fail(
                    Diagnosis.of(partition, refusal),
                    OptionalLong.of(refusal.code() == ErrorCode.LOG_DIVERGED ? result.getNextOffset() : offset));
        }
    }

    /** The coordinator may know of a topic, or of a later one with its name, before this client does. */
    private void awaitGrantedTopic() {
        TopicId id = requireNonNull(start.topicId());
        Runnable again = () -> pending = session.loop().schedule(LOOK_AGAIN_MILLIS, this::awaitGrantedTopic);
        Reply<TopicView> reply = Reply.of(
                topic -> {
                    if (topic.id().equals(id)) {
                        bind(id);
                    } else {
                        again.run();
                    }
                },
                failure -> again.run());
        pending = Alarm.NONE;
        Alarm lookup =
                session.lookUp(partition.topic(), partition.partition(), false, ClusterSession.FOREVER_MILLIS, reply);
        pending = pending.equals(Alarm.NONE) ? lookup : pending;
    }

    private void bind(TopicId id) {
        topicId = id;
        deliver(new Arrival.Bound(id));
        next = start.position();
        if (next == null) {
            seeksBeginning = start.target().equals(OffsetTarget.BEGINNING);
            locate(start.target());
        } else if (!next.topicId().map(id.toString()::equals).orElse(true)) {
            end(
                    new Trouble(
                            Reason.TOPIC_DELETED,
                            ("The position given for %s belongs to a deleted topic, or to another one."
                                            + " Seek to the beginning to read the topic that has the name now.")
                                    .formatted(partition)),
                    OptionalLong.empty());
        } else {
            follow();
        }
    }

    private void locate(OffsetTarget target) {
        next = null;
        heldUpSinceMillis = Long.MAX_VALUE;
        Reply<Optional<FoundOffset>> reply =
                Reply.of(found -> found.ifPresentOrElse(this::moveTo, () -> locate(OffsetTarget.END)), this::fail);
        pending = fetcher.searches().start(partition, requireNonNull(topicId), target, reply)::cancel;
    }

    private void moveTo(FoundOffset found) {
        resetFromOffset.ifPresent(offset -> reportReset(offset, found.offset()));
        resetFromOffset = OptionalLong.empty();
        next = Position.at(found.offset());
        deliver(new Arrival.Moved(next));
        follow();
    }

    private void reportReset(long fromOffset, long toOffset) {
        fetcher.missed().inc(Math.max(0, toOffset - fromOffset));
        // Compaction may have emptied some of the offsets between.
        String effect = toOffset > fromOffset
                ? "Up to %s records were missed. Read sooner, or keep records longer.".formatted(toOffset - fromOffset)
                : "Records may be repeated or missed.";
        session.reportLoss(new Trouble(
                Reason.OFFSET_OUT_OF_RANGE,
                "Offset %s is outside the log of %s, so auto.offset.reset has moved this reader to offset %s. %s"
                        .formatted(fromOffset, partition, toOffset, effect)));
    }

    /** Subscribes with the leader, unless that is done. */
    private void follow() {
        if (next == null || topicId == null) {
            return;
        }
        if (session.view().topic(partition.topic(), topicId).isEmpty()) {
            fail(Diagnosis.topicDeleted(partition.topic()), OptionalLong.empty());
            return;
        }
        FetchStream leader =
                session.view().leaderOf(partition).map(prefetch::streamTo).orElse(null);
        if (leader != null && leader == stream) {
            return;
        }
        unsubscribe();
        heldUpSinceMillis = Math.min(heldUpSinceMillis, session.loop().nowMillis());
        if (leader != null) {
            creditBytes = Math.max(0, prefetch.shareBytes() - heldBytes);
            Subscribe.Builder request = Subscribe.newBuilder()
                    .setPartition(new PartitionId(topicId, partition.partition()).toProto())
                    .setOffset(next.offset())
                    .setIsolation(fetcher.options().isolation())
                    .setCreditBytes((int) creditBytes);
            next.leaderEpoch().ifPresent(request::setLastEpoch);
            stream = leader;
            subscription = leader.subscribe(this, request);
        }
    }

    private void fail(KeelsonException failure) {
        fail(new Trouble(failure.reason(), failure.getMessage()), OptionalLong.empty());
    }

    private void fail(Trouble why, OptionalLong offset) {
        if (start.isGranted() && (why.reason() == Reason.TOPIC_DELETED || why.reason() == Reason.UNKNOWN_TOPIC)) {
            stop();
        } else {
            end(why, offset);
        }
    }

    private void end(Trouble why, OptionalLong offset) {
        stop();
        deliver(new Arrival.Failed(why, offset));
    }

    private void stop() {
        next = null;
        prefetch.feeds().remove(this);
        pending.cancel();
        backoff.reset();
        unsubscribe();
    }

    private void unsubscribe() {
        if (stream != null) {
            stream.unsubscribe(subscription);
            stream = null;
        }
    }

    private void deliver(Arrival arrival) {
        arrivals.add(arrival);
        onArrival.run();
    }
}
