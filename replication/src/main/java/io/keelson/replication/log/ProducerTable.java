package io.keelson.replication.log;

import com.google.protobuf.ByteString;
import io.keelson.batch.RecordBatch;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.Baseline;
import io.keelson.proto.peer.v1.Verdict;
import io.keelson.proto.v1.EpochEnd;
import io.keelson.proto.v1.ErrorCode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a partition remembers of its idempotent producers, so that a repeated batch is written once and a missing one is
 * not skipped. Every replica derives it from its own batches, so it survives failover. Owned by the log's loop.
 *
 * <p>Producers expire by the append times of later batches, and never by the removal of their own, nor while they have
 * a transaction open.
 */
public final class ProducerTable {
    private final long expirationMillis;

    /** The one that has been quiet longest comes first. */
    private final Map<Long, ProducerHistory> producers = new LinkedHashMap<>();

    private final OpenTransactions transactions = new OpenTransactions();

    private long highestExpiredId = RecordBatch.NO_PRODUCER_ID;

    /** The table already reflects the batches up to here, which a log that is catching up has yet to append. */
    private EpochEnd covered = Positions.ORIGIN;

    public ProducerTable(long expirationMillis) {
        this.expirationMillis = expirationMillis;
    }

    /** Reads what {@link #encode} wrote. The caller has verified the bytes. */
    public static ProducerTable decode(ByteBuffer bytes, long expirationMillis) {
        ProducerTable table = new ProducerTable(expirationMillis);
        table.covered = Positions.of(bytes.getInt(), bytes.getLong());
        table.highestExpiredId = bytes.getLong();
        for (int left = bytes.getInt(); left > 0; left--) {
            table.producers.put(bytes.getLong(), ProducerHistory.decode(bytes));
        }
        table.transactions.decode(bytes);
        return table;
    }

    /** The table as bytes, with no version or checksum of their own. */
    public ByteBuffer encode() {
        int size = 2 * Long.BYTES + 2 * Integer.BYTES + transactions.encodedBytes();
        for (ProducerHistory history : producers.values()) {
            size += Long.BYTES + history.encodedBytes();
        }
        ByteBuffer bytes = ByteBuffer.allocate(size)
                .putInt(covered.getEpoch())
                .putLong(covered.getEndOffset())
                .putLong(highestExpiredId)
                .putInt(producers.size());
        producers.forEach((id, history) -> history.encode(bytes.putLong(id)));
        transactions.encode(bytes);
        return bytes.flip();
    }

    /**
     * Makes a baseline of a table that reflects the batches up to this position. Use it for nothing else afterwards.
     */
    public Baseline toBaseline(EpochEnd position) {
        covered = position;
        transactions.onCommitted(position.getEndOffset());
        return Baseline.newBuilder()
                .setPosition(position)
                .setProducers(ByteString.copyFrom(encode()))
                .build();
    }

    /** Whether it goes on from a baseline, and not from the log's very first batch. */
    public boolean hasBaseline() {
        return !covered.equals(Positions.ORIGIN);
    }

    public int size() {
        return producers.size();
    }

    public List<ProducerStatus> describe() {
        List<ProducerStatus> all = new ArrayList<>();
        producers.forEach((id, history) -> all.add(new ProducerStatus(
                id,
                history.epoch(),
                history.lastSequence(),
                history.lastAppendTimeMillis(),
                transactions.of(id).stream()
                        .mapToLong(OpenTransactions.Open::firstOffset)
                        .findFirst())));
        return all;
    }

    public OpenTransactions transactions() {
        return transactions;
    }

    /** Whether the log has the verdict's marker, or has seen a later epoch of its producer. */
    public boolean hasEnded(Verdict verdict) {
        ProducerHistory history = producers.get(verdict.getProducerId());
        return history != null && history.hasEnded(verdict);
    }

    /** Takes note of a batch that is now in the log. */
    public void apply(RecordBatch batch, long appendTimeMillis) {
        if (batch.endOffset() <= covered.getEndOffset() && batch.leaderEpoch() <= covered.getEpoch()) {
            return;
        }
        if (batch.hasProducer()) {
            ProducerHistory history = producers.remove(batch.producerId());
            if (history == null || history.epoch() != batch.producerEpoch()) {
                history = new ProducerHistory(batch.producerEpoch());
            }
            history.add(batch, appendTimeMillis);
            producers.put(batch.producerId(), history);
            transactions.apply(batch, appendTimeMillis);
        }
        expire(appendTimeMillis);
    }

    /** Decides, on the leader, what becomes of a client's batch. Changes nothing. */
    public Admission admit(RecordBatch batch, Sequencing sequencing, int maxProducers, long wallClockMillis) {
        if (!batch.hasProducer()) {
            return Admission.APPEND;
        }
        ProducerHistory history = producers.get(batch.producerId());
        if (history != null) {
            Admission admission = history.admit(batch);
            return admission instanceof Admission.Append ? transactions.admit(batch) : admission;
        }
        // Only a producer that may have expired can be in mid-sequence. For any other, its first batch was lost or
        // refused on the way, and could never be written if this one were.
        if (batch.baseSequence() != 0
                && (batch.producerId() > highestExpiredId || sequencing == Sequencing.PER_TRANSACTION)) {
            return ProducerHistory.outOfOrder(batch, 0);
        }
        if (producers.size() >= maxProducers
                && !isExpired(producers.values().iterator().next(), wallClockMillis)) {
            return new Admission.Refuse(Refusal.of(
                    ErrorCode.TOO_MANY_PRODUCERS,
                    "The partition already remembers %d producers. Keep one producer for many sends, or raise"
                            + " max.producers.per.partition, or lower producer.id.expiration.ms.",
                    producers.size()));
        }
        return Admission.APPEND;
    }

    private void expire(long wallClockMillis) {
        for (var quietest = producers.entrySet().iterator(); quietest.hasNext(); ) {
            Map.Entry<Long, ProducerHistory> producer = quietest.next();
            if (!isExpired(producer.getValue(), wallClockMillis)) {
                return;
            }
            if (transactions.of(producer.getKey()).isEmpty()) {
                highestExpiredId = Math.max(highestExpiredId, producer.getKey());
                quietest.remove();
            }
        }
    }

    private boolean isExpired(ProducerHistory history, long wallClockMillis) {
        return wallClockMillis - history.lastAppendTimeMillis() > expirationMillis;
    }
}
