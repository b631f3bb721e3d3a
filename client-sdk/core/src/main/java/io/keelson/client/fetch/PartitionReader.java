package io.keelson.client.fetch;

import static java.util.Objects.requireNonNull;

import io.keelson.batch.RecordBatch;
import io.keelson.batch.RecordCursor;
import io.keelson.batch.RecordHeader;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.Deserializer;
import io.keelson.client.Header;
import io.keelson.client.Position;
import io.keelson.client.ReadException;
import io.keelson.client.Reason;
import io.keelson.client.TimestampType;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.client.session.ClusterSession;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.model.TopicId;
import io.keelson.model.UserText;
import io.keelson.proto.v1.ErrorCode;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The consumer's place in one partition, and the decoding of what its feed brings. The position moves only past records
 * that have been handed over. Owned by whoever owns its {@link Assignment}.
 */
final class PartitionReader<K, V> {
    /** What an empty header takes in memory. In a batch it takes two bytes, which compress to nearly none. */
    private static final int HEADER_OVERHEAD_BYTES = 80;

    private static final int MIN_HEADERS_BYTES = 1 << 20;

    private final TopicPartition partition;
    private final Fetcher fetcher;
    private final Deserializer<K> keys;
    private final Deserializer<V> values;
    private final Consumer<PartitionReader<K, V>> onArrival;
    private final TombstoneWatch tombstones = new TombstoneWatch();

    private @Nullable TopicId topicId;

    /** The id of the topic that the offset belongs to: the one a stored position names, or else the one being read. */
    private @Nullable String topicIdText;

    private @Nullable OffsetTarget target;

    /** Negative while the target is being looked for, or there is none. */
    private long offset = -1;

    private int leaderEpoch = -1;
    private Opening.Stage stage = Opening.Stage.OPEN;
    private boolean isGranted;
    private boolean paused;
    private boolean dropped;
    private @Nullable Feed feed;
    private @Nullable RecordBatch batch;
    private @Nullable RecordCursor cursor;
    private long usedBytes;
    private @Nullable ReadException failure;
    private boolean isFailureKnown;

    PartitionReader(
            TopicPartition partition,
            Fetcher fetcher,
            Deserializer<K> keys,
            Deserializer<V> values,
            Consumer<PartitionReader<K, V>> onArrival) {
        this.partition = partition;
        this.fetcher = fetcher;
        this.keys = keys;
        this.values = values;
        this.onArrival = onArrival;
        this.target = fetcher.options().resetTarget().orElse(null);
    }

    boolean isPaused() {
        return paused || dropped;
    }

    /** One that is withheld still reports a failure. */
    boolean mayDeliver() {
        return !isPaused() && (stage == Opening.Stage.OPEN || failure != null);
    }

    Opening.Stage stage() {
        return stage;
    }

    void enter(Opening.Stage next) {
        stage = next;
        onArrival.accept(this);
    }

    /** A group has given it the partition of the topic with this id, and it reads no other. */
    void grant(TopicId id) {
        isGranted = true;
        topicId = id;
        topicIdText = id.toString();
    }

    void setPaused(boolean paused) {
        this.paused = paused;
    }

    void seek(Position position) {
        startOver();
        position.topicId().ifPresent(id -> topicIdText = id);
        tombstones.onSeek(offset, position);
        moveTo(position);
        open();
    }

    void seek(OffsetTarget to) {
        startOver();
        tombstones.onFreshStart();
        offset = -1;
        leaderEpoch = -1;
        target = to;
        open();
    }

    /** Starts to fetch, unless that is under way or has failed. */
    void open() {
        if (feed != null || failure != null || stage == Opening.Stage.AWAITS_START) {
            return;
        }
        if (offset < 0 && target == null) {
            fail(
                    Reason.NO_POSITION,
                    partition + " has no position, and auto.offset.reset is none. Seek first.",
                    OptionalLong.empty(),
                    null);
            return;
        }
        Feed.Start start =
                new Feed.Start(topicId, isGranted, known().orElse(null), target != null ? target : OffsetTarget.END);
        Feed opened = new Feed(partition, start, fetcher, () -> onArrival.accept(this));
        feed = opened;
        fetcher.session().loop().execute(opened::open);
    }

    /** Drops what was fetched ahead. The position stays. */
    void shed() {
        takeInNews();
        close();
    }

    /** Stops for good. */
    void drop() {
        dropped = true;
        stage = Opening.Stage.OPEN;
        close();
    }

    /** Fixes the position of a reader that is paused from the start, so that it misses nothing while it waits. */
    void findPosition() {
        if (offset < 0 && !dropped) {
            open();
        }
    }

    private void close() {
        if (feed != null) {
            fetcher.session().loop().execute(feed::close);
        }
        feed = null;
        batch = null;
        cursor = null;
        usedBytes = 0;
    }

    /** The position, if it is known yet. */
    Optional<Position> position() {
        open();
        takeInNews();
        if (offset < 0) {
            throwIfFailed();
        }
        return stage == Opening.Stage.OPEN ? known() : Optional.empty();
    }

    /** The position, if it is known and its topic is not known to be gone. This starts nothing. */
    Optional<Position> reached() {
        takeInNews();
        return failure != null && failure.reason() == Reason.TOPIC_DELETED ? Optional.empty() : known();
    }

    OptionalLong lag() {
        takeInNews();
        long endOffset = feed == null ? -1 : feed.endOffset();
        return offset < 0 || endOffset < 0 ? OptionalLong.empty() : OptionalLong.of(Math.max(0, endOffset - offset));
    }

    boolean isInMidBatch() {
        return batch != null;
    }

    boolean hasFailed() {
        return failure != null;
    }

    boolean hasMore() {
        return batch != null || (feed != null && !feed.arrivals().isEmpty());
    }

    void throwIfFailed() {
        ReadException thrown = failure;
        if (thrown == null) {
            return;
        }
        isFailureKnown = true;
        if (topicId == null) {
            // Nothing was read, so nothing is lost by looking again: the topic or the cluster may have appeared.
            failure = null;
        }
        throw thrown;
    }

    /** Adds records until the harvest is full or a batch is finished. A failure is kept for later. */
    void read(Harvest<K, V> into) {
        takeInNews();
        if (batch == null && feed != null && feed.arrivals().peek() instanceof Arrival.Fetched fetched) {
            feed.arrivals().remove();
            batch = fetched.batch();
        }
        try {
            if (batch != null) {
                decode(batch, into);
            }
        } catch (RefusedException malformed) {
            fail(
                    Reason.CORRUPT_DATA,
                    "Cannot read %s at offset %s. %s".formatted(partition, offset, malformed.getMessage()),
                    OptionalLong.of(offset),
                    null);
        } catch (RuntimeException | Error broken) {
            // A codec whose native library does not load throws an Error, and the poll may hold records already.
            fail(
                    Reason.INTERNAL,
                    ("Cannot decode %s at offset %s: %s. Check that the heap is large enough, and that codecs can load"
                                    + " their libraries from java.io.tmpdir.")
                            .formatted(partition, offset, UserText.escape(broken.toString())),
                    OptionalLong.of(offset),
                    broken);
        }
        takeInNews();
    }

    /** Gives the feed credit for the batches that are finished, and returns their size. */
    long releaseUsed() {
        long sizeBytes = usedBytes;
        Feed source = feed;
        if (sizeBytes > 0 && source != null) {
            fetcher.session().loop().execute(() -> source.release(sizeBytes));
        }
        usedBytes = 0;
        return sizeBytes;
    }

    private void decode(RecordBatch current, Harvest<K, V> into) {
        if (cursor == null) {
            if (!current.checksumMatches()) {
                throw new RefusedException(Refusal.of(
                        ErrorCode.CORRUPT_BATCH,
                        "The batch there does not match its checksum. Seek to that offset to fetch it again, and"
                                + " check the leader's disk."));
            }
            cursor = current.records();
        }
        RecordCursor records = cursor;
        while (!into.isFull()) {
            if (!records.advance()) {
                usedBytes += current.sizeBytes();
                batch = null;
                cursor = null;
                return;
            }
            if (records.offset() >= offset && !addRecord(records, current, into)) {
                return;
            }
        }
    }

    private boolean addRecord(RecordCursor record, RecordBatch source, Harvest<K, V> into) {
        long headersBytes = (long) record.headerCount() * HEADER_OVERHEAD_BYTES;
        if (headersBytes > Math.max(MIN_HEADERS_BYTES, fetcher.options().totalBytes())) {
            fail(
                    Reason.RECORD_TOO_LARGE,
                    ("The record of %s at offset %s has %s headers, which would take more memory than"
                                    + " fetch.max.bytes. Raise that, or go on at offset %s.")
                            .formatted(partition, record.offset(), record.headerCount(), record.offset() + 1),
                    OptionalLong.of(record.offset()),
                    null);
            return false;
        }
        int epoch = source.leaderEpoch();
        byte[] key = record.key();
        byte[] value = record.value();
        List<RecordHeader> raw = record.headers();
        List<Header> headers = raw.isEmpty()
                ? List.of()
                : raw.stream()
                        .map(header -> new Header(header.name(), header.value()))
                        .toList();
        long sizeBytes = headersBytes + sizeOf(key) + sizeOf(value);
        for (RecordHeader header : raw) {
            sizeBytes += header.name().length() + sizeOf(header.value());
        }
        String id = requireNonNull(topicIdText);
        try {
            into.add(
                    new ConsumerRecord<>(
                            partition,
                            id,
                            record.offset(),
                            epoch,
                            record.timestampMillis(),
                            source.hasAppendTime() ? TimestampType.LOG_APPEND_TIME : TimestampType.CREATE_TIME,
                            key == null ? null : keys.deserialize(partition.topic(), key),
                            value == null ? null : values.deserialize(partition.topic(), value),
                            headers),
                    sizeBytes);
        } catch (Throwable thrown) {
            // It is the user's code. Even an Error must not lose the records that this poll has already moved past.
            fail(
                    Reason.SERIALIZATION,
                    ("Cannot deserialize the record of %s at offset %s: %s. Mend the deserializer, or seek to"
                                    + " offset %s to skip the record.")
                            .formatted(
                                    partition, record.offset(), UserText.quote(thrown.toString()), record.offset() + 1),
                    OptionalLong.of(record.offset()),
                    thrown);
            return false;
        }
        offset = record.offset() + 1;
        leaderEpoch = epoch;
        return true;
    }

    private static int sizeOf(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }

    /** Applies all that has arrived ahead of the next batch. */
    private void takeInNews() {
        while (batch == null && feed != null) {
            Arrival arrival = feed.arrivals().peek();
            if (arrival == null || arrival instanceof Arrival.Fetched) {
                return;
            }
            feed.arrivals().remove();
            if (arrival instanceof Arrival.Bound bound) {
                topicId = bound.topicId();
                topicIdText = topicIdText != null ? topicIdText : topicId.toString();
            } else if (arrival instanceof Arrival.Moved moved) {
                moveTo(moved.position());
            } else if (arrival instanceof Arrival.Marks marks && tombstones.isOvertaken(offset, marks)) {
                onOvertaken(marks.tombstoneEndOffset());
            } else if (arrival instanceof Arrival.Failed failed) {
                fail(failed.why().reason(), failed.why().message(), failed.offset(), null);
            }
        }
    }

    private void onOvertaken(long tombstoneEndOffset) {
        String message = ("Compaction has removed tombstones of %s below offset %s, and this reader is at"
                        + " offset %s, so it may miss that keys were deleted. If it keeps a table, empty that and"
                        + " read from the beginning. A higher delete.retention.ms gives readers longer.")
                .formatted(partition, tombstoneEndOffset, offset);
        fetcher.overtakings().inc();
        if (fetcher.options().failsOnMissedTombstones()) {
            fail(Reason.TOMBSTONES_MISSED, message, OptionalLong.of(offset), null);
        } else {
            ClusterSession session = fetcher.session();
            session.loop().execute(() -> session.reportLoss(new Trouble(Reason.TOMBSTONES_MISSED, message)));
        }
    }

    private void startOver() {
        stage = Opening.Stage.OPEN;
        takeInNews();
        if (failure != null && failure.reason() == Reason.TOPIC_DELETED && isFailureKnown && !isGranted) {
            // Only a caller who has heard of the deletion can mean a new topic of the same name.
            topicId = null;
        }
        if (failure != null && failure.reason() == Reason.TOMBSTONES_MISSED && !isFailureKnown) {
            tombstones.onFreshStart(); // Whatever the seek is, it is judged anew.
        }
        topicIdText = topicId == null ? null : topicId.toString();
        failure = null;
        close();
    }

    private void moveTo(Position position) {
        offset = position.offset();
        leaderEpoch = position.leaderEpoch().orElse(-1);
    }

    private Optional<Position> known() {
        return offset < 0 ? Optional.empty() : Optional.of(Positions.of(offset, leaderEpoch, topicIdText));
    }

    private void fail(Reason reason, String message, OptionalLong at, @Nullable Throwable cause) {
        failure = new ReadException(reason, message, partition, at, cause);
        isFailureKnown = false;
        close();
        onArrival.accept(this);
    }
}
