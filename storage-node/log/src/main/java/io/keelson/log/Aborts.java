package io.keelson.log;

import io.keelson.batch.Marker;
import io.keelson.batch.RecordBatch;
import io.keelson.replication.log.AbortedRange;
import io.keelson.replication.log.AbortedRanges;
import io.keelson.replication.log.EpochHistory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Some aborted transactions of a log. Each segment has an index of the markers in it that abort records, and those that
 * matter to a stretch are gathered from there. For one disk job at a time.
 */
final class Aborts {
    static final IndexFile FILE = new IndexFile(LogFolder.Kind.ABORTS, 4);

    /** As in a {@link Marker}. */
    private record Abort(long markerOffset, long producerId, long firstOffset, long stableOffset) {
        static Abort decode(ByteBuffer bytes) {
            return new Abort(bytes.getLong(), bytes.getLong(), bytes.getLong(), bytes.getLong());
        }
    }

    private final List<AbortedRange> found = new ArrayList<>();

    private Aborts() {}

    /** The entry for a marker that is about to be added to the segment. */
    static ByteBuffer entryFor(RecordBatch batch, Segment segment) {
        Marker marker = Marker.in(batch);
        return FILE.encode(
                segment,
                segment.aborts(),
                batch.baseOffset(),
                marker.producerId(),
                marker.firstOffset(),
                marker.stableOffset());
    }

    /** Finds those that may have records in the stretch, and have their markers in these segments, which ascend. */
    static AbortedRanges find(LogFolder folder, List<Segment> segments, EpochHistory epochs, Stretch stretch)
            throws IOException {
        Aborts aborts = new Aborts();
        for (Segment segment : segments) {
            if (segment.hasAbortAfter(stretch.offset())
                    && new SegmentReader(folder, segment, epochs)
                            .withGoodIndex(() -> aborts.gather(folder, segment, stretch))) {
                break;
            }
        }
        return new AbortedRanges(aborts.found);
    }

    /** Says whether it has met a marker after which no transaction can have a record in the stretch. */
    private boolean gather(LogFolder folder, Segment segment, Stretch stretch) throws IOException {
        try (OpenFiles.Pinned file = folder.pin(FILE.kind(), segment)) {
            int slot = FILE.countWhile(file, segment, segment.aborts(), entry -> entry.getLong() <= stretch.offset());
            for (; slot < segment.aborts(); slot++) {
                Abort abort = Abort.decode(FILE.read(file, segment, slot));
                if (abort.firstOffset < stretch.endOffset()) {
                    found.add(new AbortedRange(abort.producerId, abort.firstOffset, abort.markerOffset));
                }
                if (abort.stableOffset >= stretch.endOffset()) {
                    return true;
                }
            }
        }
        return false;
    }
}
