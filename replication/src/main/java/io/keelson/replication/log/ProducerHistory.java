package io.keelson.replication.log;

import io.keelson.batch.Marker;
import io.keelson.batch.RecordBatch;
import io.keelson.model.Limits;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.Verdict;
import io.keelson.proto.v1.ErrorCode;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;

/** The latest batches of one epoch of one producer in one partition: as many as it may have in flight. */
final class ProducerHistory {
    private static final int BATCH_BYTES = 2 * Integer.BYTES + Long.BYTES;

    private record Written(int baseSequence, int offsetCount, long baseOffset) {}

    private final short epoch;
    private final Deque<Written> batches = new ArrayDeque<>(1);
    private long lastAppendTimeMillis;

    /** That of the latest marker. */
    private long endedSerial;

    ProducerHistory(short epoch) {
        this.epoch = epoch;
    }

    short epoch() {
        return epoch;
    }

    long lastAppendTimeMillis() {
        return lastAppendTimeMillis;
    }

    int lastSequence() {
        return batches.isEmpty()
                ? -1
                : RecordBatch.sequenceAfter(batches.getLast().baseSequence, batches.getLast().offsetCount - 1);
    }

    boolean hasEnded(Verdict verdict) {
        return epoch == verdict.getProducerEpoch()
                ? verdict.getSerial() != 0 && verdict.getSerial() <= endedSerial
                : epoch > verdict.getProducerEpoch();
    }

    void add(RecordBatch batch, long appendTimeMillis) {
        lastAppendTimeMillis = appendTimeMillis;
        if (batch.isMarker()) {
            endedSerial = Marker.in(batch).serial();
            return;
        }
        if (batches.size() == Limits.MAX_BATCHES_IN_FLIGHT) {
            batches.removeFirst();
        }
        batches.addLast(new Written(batch.baseSequence(), batch.offsetCount(), batch.baseOffset()));
    }

    Admission admit(RecordBatch batch) {
        if (batch.producerEpoch() < epoch && batch.isTransactional()) {
            return new Admission.Refuse(Refusal.of(
                    ErrorCode.TRANSACTION_ENDED,
                    "The transaction of producer %d with epoch %d ended before this write arrived. Abort it, and begin"
                            + " another.",
                    batch.producerId(),
                    batch.producerEpoch()));
        }
        if (batch.producerEpoch() < epoch) {
            return new Admission.Refuse(Refusal.of(
                    ErrorCode.PRODUCER_FENCED,
                    "Producer %d wrote with epoch %d, and has since moved on to %d. Use the newer epoch, or a new id.",
                    batch.producerId(),
                    batch.producerEpoch(),
                    epoch));
        }
        if (batch.producerEpoch() > epoch || batches.isEmpty()) {
            return batch.baseSequence() == 0 ? Admission.APPEND : outOfOrder(batch, 0);
        }
        int expected = RecordBatch.sequenceAfter(batches.getLast().baseSequence, batches.getLast().offsetCount);
        if (batch.baseSequence() == expected) {
            return Admission.APPEND;
        }
        for (Written written : batches) {
            if (written.baseSequence == batch.baseSequence() && written.offsetCount == batch.offsetCount()) {
                return new Admission.Repeat(written.baseOffset);
            }
        }
        // Sequences wrap, so "behind" means within half of their range.
        boolean isBehind = RecordBatch.sequenceAfter(expected, -batch.baseSequence()) <= Integer.MAX_VALUE / 2;
        return isBehind ? forgotten(batch) : outOfOrder(batch, expected);
    }

    static Admission outOfOrder(RecordBatch batch, int expectedSequence) {
        return new Admission.Refuse(Refusal.of(
                ErrorCode.OUT_OF_ORDER_SEQUENCE,
                "Producer %d sent sequence %d where %d comes next. Send the earlier batches first.",
                batch.producerId(),
                batch.baseSequence(),
                expectedSequence));
    }

    private static Admission forgotten(RecordBatch batch) {
        return new Admission.Refuse(Refusal.of(
                ErrorCode.DUPLICATE_SEQUENCE,
                "Producer %d has already used sequence %d. Keep at most %d batches in flight, and repeat"
                        + " them unchanged.",
                batch.producerId(),
                batch.baseSequence(),
                Limits.MAX_BATCHES_IN_FLIGHT));
    }

    int encodedBytes() {
        return Short.BYTES + 2 * Long.BYTES + Short.BYTES + batches.size() * BATCH_BYTES;
    }

    void encode(ByteBuffer bytes) {
        bytes.putShort(epoch).putLong(lastAppendTimeMillis).putLong(endedSerial).putShort((short) batches.size());
        for (Written written : batches) {
            bytes.putInt(written.baseSequence).putInt(written.offsetCount).putLong(written.baseOffset);
        }
    }

    static ProducerHistory decode(ByteBuffer bytes) {
        ProducerHistory history = new ProducerHistory(bytes.getShort());
        history.lastAppendTimeMillis = bytes.getLong();
        history.endedSerial = bytes.getLong();
        for (int left = bytes.getShort(); left > 0; left--) {
            history.batches.addLast(new Written(bytes.getInt(), bytes.getInt(), bytes.getLong()));
        }
        return history;
    }
}
