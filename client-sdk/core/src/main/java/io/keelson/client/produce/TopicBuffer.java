package io.keelson.client.produce;

import io.keelson.batch.BatchBuilder;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.client.NotWrittenException;
import io.keelson.client.Reason;
import io.keelson.client.Trouble;
import io.keelson.client.session.TopicView;
import io.keelson.model.KeyPlacement;
import io.keelson.model.Limits;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The open batches of one topic, and the choice of partition. This is where senders' threads meet the loop: any thread
 * may call it, and its lock is held only to copy a record.
 */
public final class TopicBuffer {
    /** Hears of each batch twice, on whichever thread caused it. A partition's batches open in order. */
    interface Listener {
        void onOpened(Batch batch);

        void onSealed(Batch batch);
    }

    /** More than any codec's framing, for batches too small for the proportional margin to cover it. */
    private static final int CODEC_FRAMING_BYTES = 128;

    private final ProducerOptions options;
    private final BufferBudget budget;
    private final Listener listener;

    private volatile TopicView topic;
    private @Nullable Batch[] open = new Batch[0];
    private int[] livePartitions = new int[0];
    private int stickyTurn;
    private int stickyPartition = -1;
    private int expectedBytes;
    private @Nullable Trouble shutBy;

    TopicBuffer(TopicView topic, ProducerOptions options, BufferBudget budget, int firstTurn, Listener listener) {
        this.topic = topic;
        this.options = options;
        this.budget = budget;
        this.stickyTurn = firstTurn;
        this.listener = listener;
    }

    public TopicView topic() {
        return topic;
    }

    /**
     * Adds the record to a batch, or returns false if {@code buffer.memory} has no room for it now. A partition that
     * the record names must be one of {@link #topic}.
     *
     * @throws NotWrittenException if the record can never be sent
     */
    public boolean offer(OutgoingRecord record) {
        long recordBytes = BatchBuilder.sizeBound(record.key(), record.value(), record.headers());
        requireRoomFor(recordBytes);
        if (options.compression() == Compression.NONE && RecordBatch.HEADER_BYTES + recordBytes > roomBytes()) {
            requireWithinTopicLimit(record);
        }
        int partition = record.partition();
        if (partition < 0 && record.key() != null) {
            partition =
                    KeyPlacement.partitionOf(record.key(), topic.partitions().size());
        }
        Batch displaced = null;
        Batch filled = null;
        boolean added;
        synchronized (this) {
            if (shutBy != null) {
                throw new NotWrittenException(shutBy.reason(), shutBy.message());
            }
            partition = partition < 0 ? stickyPartition() : partition;
            Batch batch = open[partition];
            if (batch != null && batch.sizeBytes() + recordBytes > roomBytes()) {
                // So a record that is too large is always alone in its batch, and fails alone.
                displaced = detach(batch);
                batch = null;
            }
            batch = batch != null ? batch : openBatch(partition, recordBytes);
            added = batch != null && batch.add(record, recordBytes);
            if (batch != null && batch.sizeBytes() >= Math.min(options.batchSizeBytes(), roomBytes())) {
                filled = detach(batch);
            }
        }
        seal(displaced);
        seal(filled);
        return added;
    }

    /** Closes the batch, unless that has happened. */
    void close(Batch batch) {
        synchronized (this) {
            if (open[batch.partition()] != batch) {
                return;
            }
            detach(batch);
        }
        seal(batch);
    }

    void closeAll() {
        List<Batch> batches;
        synchronized (this) {
            batches = Arrays.stream(open).filter(Objects::nonNull).toList();
        }
        batches.forEach(this::close);
    }

    /** Refuses every later record with this explanation. */
    void shut(Trouble why) {
        synchronized (this) {
            shutBy = why;
        }
        closeAll();
    }

    /** Takes new metadata, and the partitions that keyless records should prefer. */
    synchronized void update(TopicView latest, int[] live) {
        open = Arrays.copyOf(open, Math.max(open.length, latest.partitions().size()));
        livePartitions =
                live.length > 0 ? live : IntStream.range(0, open.length).toArray();
        if (Arrays.binarySearch(livePartitions, stickyPartition) < 0) {
            stickyPartition = -1;
        }
        topic = latest;
    }

    private void requireRoomFor(long recordBytes) {
        if (recordBytes > Limits.MAX_INFLATED_BYTES - RecordBatch.HEADER_BYTES) {
            throw new NotWrittenException(
                    Reason.RECORD_TOO_LARGE,
                    ("The record has about %s bytes, and none may have more than %s before compression. Send"
                                    + " smaller records.")
                            .formatted(recordBytes, Limits.MAX_INFLATED_BYTES));
        }
        if (Batch.footprintOfOne(recordBytes) > options.bufferBytes()) {
            throw new NotWrittenException(
                    Reason.RECORD_TOO_LARGE,
                    "The record needs %s bytes, and buffer.memory is %s. Send smaller records, or raise that setting."
                            .formatted(Batch.footprintOfOne(recordBytes), options.bufferBytes()));
        }
    }

    /** Refusing it here lets the sender stop before it has sent later records. */
    private void requireWithinTopicLimit(OutgoingRecord record) {
        long sizeBytes = BatchBuilder.sizeAlone(record.key(), record.value(), record.headers());
        int limitBytes = topic.maxMessageBytes();
        if (sizeBytes > limitBytes) {
            throw new NotWrittenException(
                    Reason.RECORD_TOO_LARGE,
                    ("The record needs a batch of %s bytes, and the topic's max.message.bytes is %s. Send"
                                    + " smaller records, set compression.type, or raise that limit (at most %s).")
                            .formatted(sizeBytes, limitBytes, Limits.MAX_BATCH_BYTES));
        }
    }

    /** The uncompressed size up to which a batch is sure to be accepted, even if its codec makes it larger. */
    private int roomBytes() {
        int limitBytes = topic.maxMessageBytes();
        return options.compression() == Compression.NONE
                ? limitBytes
                : limitBytes - limitBytes / 32 - CODEC_FRAMING_BYTES;
    }

    private int stickyPartition() {
        if (stickyPartition < 0) {
            stickyPartition = livePartitions[Math.floorMod(stickyTurn++, livePartitions.length)];
        }
        return stickyPartition;
    }

    private @Nullable Batch openBatch(int partition, long recordBytes) {
        Batch batch = Batch.open(partition, budget, recordBytes, expectedBytes);
        if (batch != null) {
            open[partition] = batch;
            listener.onOpened(batch);
        }
        return batch;
    }

    private Batch detach(Batch batch) {
        open[batch.partition()] = null;
        if (stickyPartition == batch.partition()) {
            stickyPartition = -1;
        }
        // A busy topic's buffers then never grow, and a quiet one's stay small however many partitions it has.
        int likelyBytes = Math.min(batch.sizeBytes(), options.batchSizeBytes());
        expectedBytes = likelyBytes + likelyBytes / 8;
        return batch;
    }

    private void seal(@Nullable Batch batch) {
        if (batch != null) {
            batch.seal(options.compression());
            listener.onSealed(batch);
        }
    }
}
