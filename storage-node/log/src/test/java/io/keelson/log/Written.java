package io.keelson.log;

import io.keelson.batch.Marker;
import io.keelson.batch.RecordBatch;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** All the batches that a log was given, and what they mean, worked out with no index and no marker's offsets. */
final class Written {
    final List<RecordBatch> batches = new ArrayList<>();

    /** Of the producer's transaction that is open or comes next. */
    short epochOf(long producerId) {
        return (short) batches.stream()
                .filter(batch -> batch.isMarker() && batch.producerId() == producerId)
                .count();
    }

    Optional<RecordBatch> markerOf(RecordBatch batch) {
        return batches.stream()
                .filter(later -> batch.isTransactional()
                        && later.isMarker()
                        && later.producerId() == batch.producerId()
                        && later.baseOffset() > batch.baseOffset())
                .findFirst();
    }

    Set<Keyed.Entry> aborted() {
        return new HashSet<>(
                Keyed.entriesOf(batches.stream().filter(this::isAborted).toList()));
    }

    List<Keyed.Entry> unaborted() {
        return Keyed.entriesOf(
                batches.stream().filter(batch -> !isAborted(batch)).toList());
    }

    long stableOffset(long highWatermark) {
        return batches.stream()
                .filter(batch -> batch.isTransactional()
                        && markerOf(batch)
                                .filter(marker -> marker.baseOffset() < highWatermark)
                                .isEmpty())
                .mapToLong(RecordBatch::baseOffset)
                .reduce(highWatermark, Math::min);
    }

    private boolean isAborted(RecordBatch batch) {
        return markerOf(batch).filter(marker -> !Marker.in(marker).commits()).isPresent();
    }
}
