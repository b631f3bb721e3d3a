package io.keelson.log;

import io.keelson.batch.Marker;
import io.keelson.batch.RecordBatch;
import io.keelson.replication.log.EpochHistory;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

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

    private final NavigableSet<Abort> found =
            new TreeSet<>(Comparator.comparingLong(Abort::producerId).thenComparingLong(Abort::markerOffset));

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
    static Aborts find(LogFolder folder, List<Segment> segments, EpochHistory epochs, Stretch stretch)
            throws IOException {
        Aborts aborts = new Aborts();
        for (Segment segment : segments) {
            if (segment.hasAbortAfter(stretch.offset())
                    && new SegmentReader(folder, segment, epochs)
                            .withGoodIndex(() -> aborts.gather(folder, segment, stretch))) {
                break;
            }
        }
        return aborts;
    }

    boolean covers(RecordBatch batch) {
        if (!batch.isTransactional()) {
            return false;
        }
        Abort next = found.ceiling(new Abort(batch.baseOffset(), batch.producerId(), 0, 0));
        return next != null && next.producerId == batch.producerId() && next.firstOffset <= batch.baseOffset();
    }

    /** Says whether it has met a marker after which no transaction can have a record in the stretch. */
    private boolean gather(LogFolder folder, Segment segment, Stretch stretch) throws IOException {
        try (OpenFiles.Pinned file = folder.pin(FILE.kind(), segment)) {
            int slot = FILE.countWhile(file, segment, segment.aborts(), entry -> entry.getLong() <= stretch.offset());
            for (; slot < segment.aborts(); slot++) {
                Abort abort = Abort.decode(FILE.read(file, segment, slot));
                if (abort.firstOffset < stretch.endOffset()) {
                    found.add(abort);
                }
                if (abort.stableOffset >= stretch.endOffset()) {
                    return true;
                }
            }
        }
        return false;
    }
}
