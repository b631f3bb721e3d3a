package io.keelson.replication.log;

import io.keelson.batch.Marker;
import io.keelson.batch.RecordBatch;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.Verdict;
import io.keelson.proto.v1.ErrorCode;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The transactions that keep readers of a partition from its end: those with no marker, and those whose marker is not
 * known to be committed. A part of its {@link ProducerTable}.
 */
public final class OpenTransactions {
    private static final int OPEN_BYTES = 3 * Long.BYTES + Short.BYTES;
    private static final int ENDING_BYTES = 2 * Long.BYTES;

    /** One with no marker. It started at the append time of its first batch here. */
    public record Open(long producerId, short epoch, long firstOffset, long startMillis) {}

    private record Ending(long firstOffset, long markerOffset) {}

    /** By producer id, in the order of their first offsets. */
    private final Map<Long, Open> open = new LinkedHashMap<>();

    /** In the order of their markers. */
    private final Deque<Ending> ending = new ArrayDeque<>(0);

    public Optional<Open> of(long producerId) {
        return Optional.ofNullable(open.get(producerId));
    }

    /** Those with no marker, the oldest first. */
    public Stream<Open> stream() {
        return open.values().stream();
    }

    public long stableOffset(long highWatermark) {
        if (open.isEmpty() && ending.isEmpty()) {
            return highWatermark;
        }
        long stableOffset = open.isEmpty()
                ? highWatermark
                : Math.min(highWatermark, open.values().iterator().next().firstOffset);
        for (Ending transaction : ending) {
            if (transaction.markerOffset >= highWatermark) {
                stableOffset = Math.min(stableOffset, transaction.firstOffset);
            }
        }
        return stableOffset;
    }

    /** The marker that carries out the verdict, if it is appended now, at this offset. */
    public Marker markerFor(Verdict verdict, long offset) {
        long producerId = verdict.getProducerId();
        Optional<Open> own = of(producerId);
        // An earlier one is open only if its marker or its coordinator's records were lost. This is not its commit.
        boolean isEarlier =
                own.filter(each -> each.epoch != verdict.getProducerEpoch()).isPresent();
        Optional<Open> oldestOther =
                stream().filter(each -> each.producerId != producerId).findFirst();
        return new Marker(
                producerId,
                (short) (verdict.getProducerEpoch() + (verdict.getSerial() == 0 ? 1 : 0)),
                verdict.getCommit() && !isEarlier,
                verdict.getCoordinatorEpoch(),
                own.map(Open::firstOffset).orElse(offset),
                oldestOther.map(Open::firstOffset).orElse(offset),
                verdict.getSerial());
    }

    /** Forgets the transactions whose markers are committed. */
    public void onCommitted(long highWatermark) {
        while (!ending.isEmpty() && ending.getFirst().markerOffset < highWatermark) {
            ending.removeFirst();
        }
    }

    void apply(RecordBatch batch, long appendTimeMillis) {
        if (batch.isMarker()) {
            Open ended = open.remove(batch.producerId());
            if (ended != null) {
                ending.addLast(new Ending(ended.firstOffset, batch.baseOffset()));
            }
        } else if (batch.isTransactional()) {
            open.putIfAbsent(
                    batch.producerId(),
                    new Open(batch.producerId(), batch.producerEpoch(), batch.baseOffset(), appendTimeMillis));
        }
    }

    /** While a producer has a transaction open, it may write nothing else: the marker would decide that too. */
    Admission admit(RecordBatch batch) {
        Open current = open.get(batch.producerId());
        if (current == null || (batch.isTransactional() && batch.producerEpoch() == current.epoch)) {
            return Admission.APPEND;
        }
        return new Admission.Refuse(Refusal.of(
                batch.isTransactional() ? ErrorCode.TRANSACTION_ENDED : ErrorCode.INVALID_BATCH,
                "Producer %d has an earlier transaction open here, since offset %d. Abort, and begin again.",
                current.producerId,
                current.firstOffset));
    }

    int encodedBytes() {
        return 2 * Integer.BYTES + open.size() * OPEN_BYTES + ending.size() * ENDING_BYTES;
    }

    void encode(ByteBuffer bytes) {
        bytes.putInt(open.size());
        for (Open each : open.values()) {
            bytes.putLong(each.producerId)
                    .putShort(each.epoch)
                    .putLong(each.firstOffset)
                    .putLong(each.startMillis);
        }
        bytes.putInt(ending.size());
        ending.forEach(each -> bytes.putLong(each.firstOffset).putLong(each.markerOffset));
    }

    void decode(ByteBuffer bytes) {
        for (int left = bytes.getInt(); left > 0; left--) {
            Open each = new Open(bytes.getLong(), bytes.getShort(), bytes.getLong(), bytes.getLong());
            open.put(each.producerId, each);
        }
        for (int left = bytes.getInt(); left > 0; left--) {
            ending.addLast(new Ending(bytes.getLong(), bytes.getLong()));
        }
    }
}
