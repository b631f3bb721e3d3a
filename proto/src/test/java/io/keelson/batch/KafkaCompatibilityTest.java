package io.keelson.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.model.Limits;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;
import org.apache.kafka.common.record.internal.MutableRecordBatch;
import org.apache.kafka.common.record.internal.SimpleRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.xerial.snappy.Snappy;

/** Kafka's own client library is the judge of the batch format. */
class KafkaCompatibilityTest {
    private static final long NOW = Batches.TIMESTAMP_MILLIS;
    private static final List<SimpleRecord> RECORDS = List.of(
            new SimpleRecord(NOW, bytes("key"), bytes("value")),
            new SimpleRecord(NOW + 5, (byte[]) null, bytes("")),
            new SimpleRecord(NOW - 1_000_000, bytes(""), (byte[]) null),
            new SimpleRecord(0, bytes("many blocks"), bytes("0123456789".repeat(20_000))),
            new SimpleRecord(NOW, null, new byte[] {0, -1}, new Header[] {
                header("größe", bytes("1")), header("größe", bytes("")), header("", null)
            }));

    @ParameterizedTest
    @EnumSource
    void kafkaReadsWhatKeelsonWrites(Compression compression) {
        RecordBatch batch = keelsonBatch(compression);
        batch.stamp(1000, 4);

        MutableRecordBatch read = MemoryRecords.readableRecords(batch.bytes())
                .batches()
                .iterator()
                .next();

        read.ensureValid();
        assertThat(read.compressionType().name).isEqualTo(compression.toString());
        assertThat(List.of(read.baseOffset(), read.nextOffset(), read.maxTimestamp(), read.producerId()))
                .containsExactly(1000L, 1005L, NOW + 5, 77L);
        assertThat(List.of(read.partitionLeaderEpoch(), (int) read.producerEpoch(), read.baseSequence()))
                .containsExactly(4, 3, 42);
        assertThat(StreamSupport.stream(read.spliterator(), false).map(SimpleRecord::new))
                .isEqualTo(RECORDS);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void kafkaReadsAMarker(boolean commits) {
        Marker marker = new Marker(77, (short) 4, commits, 9, 990, 995, 12);
        RecordBatch batch = marker.toBatch(NOW);
        batch.stamp(1000, 2);

        MutableRecordBatch read = MemoryRecords.readableRecords(batch.bytes())
                .batches()
                .iterator()
                .next();

        read.ensureValid();
        assertThat(List.of(read.isControlBatch(), read.isTransactional())).containsOnly(true);
        assertThat(List.of(read.producerId(), (long) read.producerEpoch())).containsExactly(77L, 4L);
        assertThat(EndTransactionMarker.deserialize(read.iterator().next()))
                .isEqualTo(new EndTransactionMarker(commits ? ControlRecordType.COMMIT : ControlRecordType.ABORT, 9));
        assertThat(Marker.in(batch)).isEqualTo(marker);
    }

    @ParameterizedTest
    @EnumSource
    void keelsonReadsWhatKafkaWrites(Compression compression) {
        RecordBatch batch = BatchValidator.validate(kafkaBatch(compression), Limits.MAX_BATCH_BYTES, false);

        assertThat(batch.compression()).isEqualTo(compression);
        assertThat(List.of(batch.producerId(), (long) batch.producerEpoch(), (long) batch.baseSequence()))
                .containsExactly(77L, 3L, 42L);
        assertThat(recordsOf(batch)).isEqualTo(RECORDS);
    }

    @ParameterizedTest
    @EnumSource
    void kafkaReadsAThinnedBatchBetweenEmptyOnes(Compression compression) {
        RecordBatch whole = keelsonBatch(compression);
        whole.stamp(1000, 4);
        RecordBatch loss = EmptyBatches.loss(10);
        loss.stamp(1005, 4);
        ByteBuffer log = ByteBuffer.allocate(1 << 20)
                .put(EmptyBatches.gap(0, 1000, 4).bytes())
                .put(Thinning.without(whole, ThinningTest.places(0, 2, 4)).bytes())
                .put(loss.bytes())
                .put(EmptyBatches.gap(1015, 1015L + Integer.MAX_VALUE, 4).bytes());

        MemoryRecords read = MemoryRecords.readableRecords(log.flip());

        assertThat(read.batches())
                .allMatch(MutableRecordBatch::isValid)
                .map(MutableRecordBatch::nextOffset)
                .containsExactly(1000L, 1005L, 1015L, 1015L + Integer.MAX_VALUE);
        assertThat(read.records()).map(record -> record.offset()).containsExactly(1001L, 1003L);
        assertThat(read.records()).map(SimpleRecord::new).containsExactly(RECORDS.get(1), RECORDS.get(3));
    }

    @Test
    void kafkaReadsTheLeadersAppendTime() {
        RecordBatch batch = keelsonBatch(Compression.NONE);
        batch.stampAppendTime(42);

        MemoryRecords read = MemoryRecords.readableRecords(batch.bytes());

        assertThat(read.batches()).allMatch(MutableRecordBatch::isValid);
        assertThat(read.records()).map(record -> record.timestamp()).containsOnly(42L);
    }

    @Test
    void uncompressedBatchesAreTheSameBytes() {
        assertThat(keelsonBatch(Compression.NONE).bytes()).isEqualTo(kafkaBatch(Compression.NONE));
    }

    @Test
    void readsSnappyAsOneRawBlock() throws IOException {
        RecordBatch plain = keelsonBatch(Compression.NONE);
        ByteBuffer packed = Forgeries.withBody(plain, Compression.SNAPPY, Snappy.compress(Forgeries.bodyOf(plain)));

        assertThat(recordsOf(BatchValidator.validate(packed, Limits.MAX_BATCH_BYTES, false)))
                .isEqualTo(RECORDS);
    }

    private static RecordBatch keelsonBatch(Compression compression) {
        BatchBuilder builder = new BatchBuilder(0);
        for (SimpleRecord record : RECORDS) {
            List<RecordHeader> headers = Stream.of(record.headers())
                    .map(header -> new RecordHeader(header.key(), header.value()))
                    .toList();
            builder.add(record.timestamp(), array(record.key()), array(record.value()), headers);
        }
        return builder.build(compression, 77, (short) 3, 42);
    }

    private static ByteBuffer kafkaBatch(Compression compression) {
        var codec = org.apache.kafka.common.compress.Compression.of(compression.toString())
                .build();
        MemoryRecordsBuilder builder =
                MemoryRecords.builder(ByteBuffer.allocate(1024), codec, TimestampType.CREATE_TIME, 0);
        builder.setProducerState(77, (short) 3, 42, false);
        RECORDS.forEach(builder::append);
        return builder.build().buffer();
    }

    private static List<SimpleRecord> recordsOf(RecordBatch batch) {
        List<SimpleRecord> records = new ArrayList<>();
        for (RecordCursor record = batch.records(); record.advance(); ) {
            Header[] headers = record.headers().stream()
                    .map(header -> header(header.name(), header.value()))
                    .toArray(Header[]::new);
            records.add(new SimpleRecord(record.timestampMillis(), record.key(), record.value(), headers));
        }
        return records;
    }

    private static Header header(String name, byte[] value) {
        return new org.apache.kafka.common.header.internals.RecordHeader(name, value);
    }

    private static byte[] array(ByteBuffer field) {
        return field == null ? null : field.array();
    }

    private static byte[] bytes(String text) {
        return text.getBytes(UTF_8);
    }
}
