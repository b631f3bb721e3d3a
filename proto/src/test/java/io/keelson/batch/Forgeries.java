package io.keelson.batch;

import java.nio.ByteBuffer;
import java.util.function.Consumer;

/** Makes batches that no honest encoder would, with a checksum that matches. */
final class Forgeries {
    private Forgeries() {}

    static byte[] bodyOf(RecordBatch batch) {
        return batch.toByteString().substring(RecordBatch.HEADER_BYTES).toByteArray();
    }

    static ByteBuffer withBody(RecordBatch batch, Compression compression, byte[] body) {
        ByteBuffer forged = ByteBuffer.allocate(RecordBatch.HEADER_BYTES + body.length)
                .put(batch.bytes().limit(RecordBatch.HEADER_BYTES))
                .put(body)
                .flip();
        return sealed(forged.putInt(RecordBatch.LENGTH_AT, forged.limit() - RecordBatch.LEADER_EPOCH_AT)
                .putShort(RecordBatch.ATTRIBUTES_AT, (short) compression.id()));
    }

    static ByteBuffer edited(RecordBatch batch, Consumer<ByteBuffer> edit) {
        ByteBuffer forged = ByteBuffer.wrap(batch.toByteString().toByteArray());
        edit.accept(forged);
        return sealed(forged);
    }

    private static ByteBuffer sealed(ByteBuffer batch) {
        return batch.putInt(RecordBatch.CHECKSUM_AT, RecordBatch.checksumOf(batch));
    }
}
