package io.keelson.log;

import io.keelson.batch.Marker;
import io.keelson.batch.RecordBatch;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The transactions of a damaged log that are known to have ended, and whose markers are lost. Their records would pass
 * for committed, so a salvage gives them up. One that may still be open is left open.
 *
 * @param byProducer from the first to the last record of each
 */
record Undecided(Map<Long, List<Stretch>> byProducer) {
    static final Undecided NONE = new Undecided(Map.of());

    /** Takes the offset apart from the batch, whose own may be damaged. */
    boolean covers(RecordBatch batch, long baseOffset) {
        return batch.isTransactional()
                && byProducer.getOrDefault(batch.producerId(), List.of()).stream()
                        .anyMatch(records -> records.offset() <= baseOffset && baseOffset < records.endOffset());
    }

    /** Finds them, given all that is left of the log. */
    static final class Search implements Wreck.Sink {
        private record Open(long producerId, short epoch, long firstOffset, long endOffset) {}

        private final long unabortedEndOffset;
        /** By producer id, the oldest first. */
        private final Map<Long, Open> open = new LinkedHashMap<>();

        private final Map<Long, List<Stretch>> found = new HashMap<>();
        private long lastLossOffset = -1;

        /** @param unabortedEndOffset the records below it need no marker */
        Search(long unabortedEndOffset) {
            this.unabortedEndOffset = unabortedEndOffset;
        }

        Undecided result() {
            return new Undecided(found);
        }

        @Override
        public void accept(RecordBatch batch, boolean startsSegment) {
            if (batch.isLoss()) {
                lastLossOffset = batch.baseOffset();
            } else if (batch.isMarker()) {
                onMarker(Marker.in(batch));
            } else if (batch.hasProducer() && batch.endOffset() > unabortedEndOffset) {
                onRecords(batch);
            }
        }

        private void onMarker(Marker marker) {
            Open own = open.remove(marker.producerId());
            if (own != null && own.firstOffset < marker.firstOffset()) {
                onEndedUnseen(own);
            }
            open.values().stream()
                    .takeWhile(other -> other.firstOffset < marker.stableOffset())
                    .toList()
                    .forEach(this::onEndedUnseen);
        }

        private void onRecords(RecordBatch batch) {
            Open own = open.get(batch.producerId());
            if (own != null && (!batch.isTransactional() || own.epoch != batch.producerEpoch())) {
                onEndedUnseen(own);
            }
            if (batch.isTransactional()) {
                open.merge(
                        batch.producerId(),
                        new Open(batch.producerId(), batch.producerEpoch(), batch.baseOffset(), batch.endOffset()),
                        (first, last) -> new Open(first.producerId, first.epoch, first.firstOffset, last.endOffset));
            }
        }

        private void onEndedUnseen(Open transaction) {
            open.remove(transaction.producerId);
            if (lastLossOffset >= transaction.endOffset) {
                found.computeIfAbsent(transaction.producerId, any -> new ArrayList<>())
                        .add(new Stretch(transaction.firstOffset, transaction.endOffset));
            }
        }
    }
}
