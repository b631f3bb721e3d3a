package io.keelson.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.batch.BatchBuilder;
import io.keelson.batch.Batches;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.batch.RecordCursor;
import io.keelson.proto.peer.v1.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Makes and reads batches of keyed text, where "k=v" is a value, "k=" a tombstone and "v" a record with no key. */
final class Keyed {
    /** A record as a reader gets it. */
    record Entry(long offset, String key, String value, long timestampMillis) {
        @Override
        public String toString() {
            return offset + ":" + (key == null ? value : key + "=" + (value == null ? "" : value));
        }
    }

    private Keyed() {}

    static RecordBatch batch(String... records) {
        return builder(Batches.TIMESTAMP_MILLIS, records).build(Compression.NONE);
    }

    static RecordBatch inTransaction(long producerId, int epoch, String... records) {
        RecordBatch batch =
                builder(Batches.TIMESTAMP_MILLIS, records).build(Compression.NONE, producerId, (short) epoch, 0);
        batch.stampTransactional();
        return batch;
    }

    /** For the end of this log. It is later than every record. */
    static RecordBatch marker(PartitionLog log, long producerId, int epoch, boolean commits) {
        Verdict verdict = Verdict.newBuilder()
                .setProducerId(producerId)
                .setProducerEpoch(epoch)
                .setCommit(commits)
                .build();
        return log.producers()
                .transactions()
                .markerFor(verdict, log.endOffset())
                .toBatch(2 * Batches.TIMESTAMP_MILLIS);
    }

    /** Each record is a millisecond later than the one before. */
    static BatchBuilder builder(long timestampMillis, String... records) {
        BatchBuilder builder = new BatchBuilder(128);
        for (String record : records) {
            int equals = record.indexOf('=');
            String value = record.substring(equals + 1);
            builder.add(
                    timestampMillis + builder.recordCount(),
                    equals < 0 ? null : record.substring(0, equals).getBytes(UTF_8),
                    value.isEmpty() ? null : value.getBytes(UTF_8),
                    List.of());
        }
        return builder;
    }

    static List<Entry> entriesOf(List<RecordBatch> batches) {
        List<Entry> entries = new ArrayList<>();
        for (RecordBatch batch : batches) {
            for (RecordCursor record = batch.records(); !batch.isMarker() && record.advance(); ) {
                entries.add(
                        new Entry(record.offset(), text(record.key()), text(record.value()), record.timestampMillis()));
            }
        }
        return entries;
    }

    /** What a reader has after applying the records in order. */
    static Map<String, String> tableOf(List<Entry> entries) {
        Map<String, String> table = new TreeMap<>();
        entries.stream()
                .filter(entry -> entry.key() != null)
                .forEach(entry -> table.compute(entry.key(), (key, old) -> entry.value()));
        return table;
    }

    private static String text(byte[] bytes) {
        return bytes == null ? null : new String(bytes, UTF_8);
    }
}
