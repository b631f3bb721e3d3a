package io.keelson.batch;

import static io.keelson.model.Invariant.check;

import io.keelson.model.RefusedException;
import java.nio.ByteBuffer;
import java.util.BitSet;

/** Takes records out of a batch. The rest keep their bytes, and the batch its offsets, producer and sequence. */
public final class Thinning {
    private Thinning() {}

    /**
     * A copy that lacks some of the records. It keeps its codec, unless that would not make it smaller.
     *
     * @param places those of the records to leave out, counted from 0. It cannot name them all.
     * @throws RefusedException if the records are malformed
     */
    public static RecordBatch without(RecordBatch batch, BitSet places) {
        RecordCursor record = batch.records();
        ByteBuffer plain = ByteBuffer.allocate(RecordBatch.HEADER_BYTES + record.inflatedBytes())
                .put(batch.bytes().limit(RecordBatch.HEADER_BYTES));
        int count = 0;
        long maxTimestampMillis = Long.MIN_VALUE;
        for (int place = 0; record.advance(); place++) {
            if (!places.get(place)) {
                record.copyTo(plain);
                maxTimestampMillis = Math.max(maxTimestampMillis, record.timestampMillis());
                count++;
            }
        }
        check(count > 0, "a thinned batch keeps a record", batch);
        ByteBuffer thinned = batch.compression().compress(plain.flip(), RecordBatch.HEADER_BYTES);
        int attributes = batch.attributes();
        if (thinned.limit() >= plain.limit()) {
            thinned = plain;
            attributes &= ~RecordBatch.COMPRESSION_BITS;
        }
        thinned.putInt(RecordBatch.LENGTH_AT, thinned.limit() - RecordBatch.LEADER_EPOCH_AT)
                .putShort(RecordBatch.ATTRIBUTES_AT, (short) attributes)
                .putLong(RecordBatch.MAX_TIMESTAMP_AT, maxTimestampMillis)
                .putInt(RecordBatch.RECORD_COUNT_AT, count);
        return new RecordBatch(thinned.putInt(RecordBatch.CHECKSUM_AT, RecordBatch.checksumOf(thinned)));
    }
}
