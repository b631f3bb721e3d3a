package io.keelson.client.produce;

import static java.util.Objects.requireNonNull;

import io.keelson.batch.BatchBuilder;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.client.Reason;
import io.keelson.client.Receipt;
import io.keelson.client.SendCallback;
import io.keelson.client.Trouble;
import io.keelson.client.WriteException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records on their way to one partition, with their callbacks. It passes from owner to owner: senders fill it under
 * their {@link TopicBuffer}'s lock, whoever closes it seals it, the loop encodes it once it is sealed, and the callback
 * thread reports how it ended.
 */
final class Batch {
    /** About what a record's callback, its future and its place in the list take on the heap. */
    static final int RECORD_OVERHEAD_BYTES = 64;

    /** The header, and about what the objects that track a batch take. */
    static final int OVERHEAD_BYTES = RecordBatch.HEADER_BYTES + 256;

    private static final int RESERVATION_STEP_BYTES = 1024;
    private static final Logger LOG = LoggerFactory.getLogger(Batch.class);

    private final int partition;
    private final BufferBudget budget;
    private final List<SendCallback> callbacks = new ArrayList<>();
    private long reservedBytes;

    private @Nullable BatchBuilder builder;
    private @Nullable RecordBatch encoded;
    private Identity encodedAs = Identity.NONE;
    private @Nullable Trouble defect;
    private volatile boolean sealed;

    private Batch(int partition, BufferBudget budget, long reservedBytes) {
        this.partition = partition;
        this.budget = budget;
        this.reservedBytes = reservedBytes;
        this.builder = new BatchBuilder((int) reservedBytes - OVERHEAD_BYTES + RecordBatch.HEADER_BYTES);
    }

    /** An empty batch with room for a record of that size, and for more if memory allows. Null if there is none. */
    static @Nullable Batch open(int partition, BufferBudget budget, long recordBytes, int expectedBytes) {
        long neededBytes = footprintOfOne(recordBytes);
        long wantedBytes = Math.max(neededBytes, (long) OVERHEAD_BYTES + expectedBytes);
        if (budget.reserve(wantedBytes)) {
            return new Batch(partition, budget, wantedBytes);
        }
        return budget.reserve(neededBytes) ? new Batch(partition, budget, neededBytes) : null;
    }

    static long footprintOfOne(long recordBytes) {
        return OVERHEAD_BYTES + recordBytes + RECORD_OVERHEAD_BYTES;
    }

    /** Returns false, and adds nothing, if there is no memory for the record. */
    boolean add(OutgoingRecord record, long recordBytes) {
        BatchBuilder records = requireNonNull(builder);
        long heldBytes =
                records.sizeBytes() - RecordBatch.HEADER_BYTES + (long) callbacks.size() * RECORD_OVERHEAD_BYTES;
        long lackingBytes = heldBytes + footprintOfOne(recordBytes) - reservedBytes;
        if (lackingBytes > 0 && !reserve(Math.max(lackingBytes, RESERVATION_STEP_BYTES)) && !reserve(lackingBytes)) {
            return false;
        }
        records.add(record.timestampMillis(), record.key(), record.value(), record.headers());
        callbacks.add(record.callback());
        return true;
    }

    /** Ends the filling. Compression happens here, so call it outside the lock. */
    void seal(Compression compression) {
        try {
            if (compression != Compression.NONE) {
                encoded = requireNonNull(builder).build(compression);
                builder = null;
            }
        } catch (RuntimeException | Error broken) {
            // A codec whose native library does not load throws an Error, and the batch must still end.
            defect = new Trouble(
                    Reason.INTERNAL,
                    "Cannot compress with " + compression + ": " + broken + ". Choose another compression.type.");
        }
        sealed = true;
    }

    boolean isSealed() {
        return sealed;
    }

    /** Why the sealed batch can never be sent. */
    Optional<Trouble> defect() {
        return Optional.ofNullable(defect);
    }

    int partition() {
        return partition;
    }

    int recordCount() {
        return callbacks.size();
    }

    /** Uncompressed until it is sealed, and from then on as it travels. */
    int sizeBytes() {
        return encoded != null ? encoded.sizeBytes() : requireNonNull(builder).sizeBytes();
    }

    RecordBatch encode(Identity identity) {
        if (encoded == null) {
            encoded = requireNonNull(builder)
                    .build(Compression.NONE, identity.producerId(), identity.epoch(), identity.baseSequence());
            builder = null;
        } else if (!identity.equals(encodedAs)) {
            encoded = encoded.withProducer(identity.producerId(), identity.epoch(), identity.baseSequence());
        }
        if (identity.isTransactional() && !encoded.isTransactional()) {
            encoded.stampTransactional();
        }
        encodedAs = identity;
        return encoded;
    }

    /** Frees the memory first, so that a callback can send again. */
    void report(IntFunction<@Nullable Receipt> receipts, @Nullable WriteException failure) {
        budget.release(reservedBytes);
        for (int i = 0; i < callbacks.size(); i++) {
            try {
                callbacks.get(i).onOutcome(receipts.apply(i), failure);
            } catch (Throwable thrown) {
                // It is the user's code, and whatever it throws must not cost the other records their outcomes.
                LOG.error("A send's callback threw", thrown);
            }
        }
    }

    private boolean reserve(long sizeBytes) {
        boolean reserved = budget.reserve(sizeBytes);
        reservedBytes += reserved ? sizeBytes : 0;
        return reserved;
    }
}
