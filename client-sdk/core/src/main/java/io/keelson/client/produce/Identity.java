package io.keelson.client.produce;

import io.keelson.batch.RecordBatch;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/** What lets a partition tell a repeat of a batch from a new one. */
record Identity(long producerId, short epoch, int baseSequence) {
    static final Identity NONE = new Identity(RecordBatch.NO_PRODUCER_ID, (short) -1, -1);

    private static final int CHECKSUM_AT = 17;
    private static final int CHECKED_FROM = 21;
    private static final int IDENTITY_AT = 43;

    /** A copy of the batch under this identity. The original stays as it is, since a link may still be reading it. */
    RecordBatch stampCopyOf(RecordBatch batch) {
        ByteBuffer copy = ByteBuffer.allocate(batch.sizeBytes()).put(batch.bytes());
        copy.position(IDENTITY_AT).putLong(producerId).putShort(epoch).putInt(baseSequence);
        CRC32C checksum = new CRC32C();
        checksum.update(copy.position(CHECKED_FROM));
        return RecordBatch.at(copy.putInt(CHECKSUM_AT, (int) checksum.getValue()), 0);
    }
}
