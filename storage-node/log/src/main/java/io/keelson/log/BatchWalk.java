package io.keelson.log;

import io.keelson.batch.RecordBatch;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.LogSlice;
import java.io.IOException;
import java.util.List;

/** Reads a stretch of consecutive sealed segments, a little at a time, and holds no file in between. For disk jobs. */
final class BatchWalk {
    /** Small enough that a buffer is an ordinary object for the collector, even in a small heap. */
    private static final int STEP_BYTES = 384 << 10;

    private final LogFolder folder;
    private final List<Segment> segments;
    private final EpochHistory epochs;
    private final long endOffset;

    private int index;
    private long offset;
    private long readBytes;

    /** The first segment holds the start of the stretch. */
    BatchWalk(LogFolder folder, List<Segment> segments, EpochHistory epochs, Stretch stretch) {
        this.folder = folder;
        this.segments = segments;
        this.epochs = epochs;
        this.offset = stretch.offset();
        this.endOffset = stretch.endOffset();
    }

    boolean hasNext() {
        return offset < endOffset;
    }

    /** The segment that the next batches come from. */
    Segment segment() {
        return segments.get(index);
    }

    long readBytes() {
        return readBytes;
    }

    List<RecordBatch> next() throws IOException {
        Segment segment = segment();
        LogSlice slice = new SegmentReader(folder, segment, epochs)
                .read(offset, Math.min(endOffset, segment.endOffset()), STEP_BYTES);
        offset = slice.endOffset();
        readBytes += slice.sizeBytes();
        index += offset == segment.endOffset() ? 1 : 0;
        return slice.batches();
    }
}
