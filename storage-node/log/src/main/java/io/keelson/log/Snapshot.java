package io.keelson.log;

import io.keelson.proto.v1.EpochEnd;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.ProducerTable;
import java.nio.ByteBuffer;

/**
 * All that a log derives from its batches below some offset. One is written only once those batches, their file's name
 * and their index entries are durable, so its existence proves that the log was synced that far.
 *
 * @param segment the segment that holds the last of those batches, as it was just after that batch
 * @param producers an encoded {@link ProducerTable}. Duplicate it to read it.
 */
record Snapshot(Segment segment, EpochHistory epochs, ByteBuffer producers) {
    static Snapshot decode(ByteBuffer bytes) {
        return new Snapshot(Segment.decode(bytes), EpochCodec.decode(bytes), decodeProducers(bytes));
    }

    /** Takes a table that is to be kept as bytes, and reads it through to show that it is whole. */
    static ByteBuffer decodeProducers(ByteBuffer bytes) {
        ByteBuffer producers = bytes.slice();
        ProducerTable.decode(bytes, 0);
        return producers;
    }

    ByteBuffer encode() {
        ByteBuffer bytes =
                ByteBuffer.allocate(Segment.ENCODED_BYTES + EpochCodec.sizeOf(epochs) + producers.remaining());
        segment.encode(bytes);
        EpochCodec.encode(epochs, bytes);
        return bytes.put(producers.duplicate()).flip();
    }

    long endOffset() {
        return segment.endOffset();
    }

    EpochEnd position() {
        return epochs.positionAt(endOffset());
    }
}
