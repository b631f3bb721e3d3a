package io.keelson.replication.log;

import io.keelson.batch.RecordBatch;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Says which batches some aborted transactions wrote. */
public final class AbortedRanges {
    private static final Comparator<AbortedRange> ORDER =
            Comparator.comparingLong(AbortedRange::producerId).thenComparingLong(AbortedRange::markerOffset);

    private final NavigableSet<AbortedRange> ranges = new TreeSet<>(ORDER);

    public AbortedRanges(Collection<AbortedRange> ranges) {
        this.ranges.addAll(ranges);
    }

    public List<AbortedRange> toList() {
        return List.copyOf(ranges);
    }

    public boolean covers(RecordBatch batch) {
        if (!batch.isTransactional()) {
            return false;
        }
        AbortedRange next = ranges.ceiling(new AbortedRange(batch.producerId(), 0, batch.baseOffset()));
        return next != null && next.producerId() == batch.producerId() && next.firstOffset() <= batch.baseOffset();
    }
}
