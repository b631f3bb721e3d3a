package io.keelson.log;

import io.keelson.proto.v1.EpochEnd;
import io.keelson.replication.log.EpochHistory;
import java.nio.ByteBuffer;

/**
 * All that a log derives from its batches below some offset. One is written only once those batches, their file's name
 * and their index entries are durable, so its existence proves that the log was synced that far.
 *
 * @param segment the segment that holds the last of those batches, as it was just after that batch
 * @param producers an encoded {@link ProducerTable}. Duplicate it to read it.
 */
record Snapshot(Segment segment, EpochHistory epochs, ByteBuffer producers) {
    long endOffset() {
        return segment.endOffset();
    }

    EpochEnd position() {
        return epochs.positionAt(endOffset());
    }
}
