package io.keelson.batch;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class RecordBatchTest {
    @Test
    void stampingMovesTheRecordsAndKeepsTheChecksum() {
        RecordBatch batch = Batches.of("a", "b");

        batch.stamp(40, 3);

        RecordCursor record = batch.records();
        record.advance();
        assertThat(record.offset()).isEqualTo(40);
        assertThat(batch.endOffset()).isEqualTo(42);
        assertThat(batch.checksumMatches()).isTrue();
    }

    @Test
    void sequencesWrapToZero() {
        assertThat(RecordBatch.sequenceAfter(Integer.MAX_VALUE, 1)).isZero();
        assertThat(RecordBatch.sequenceAfter(Integer.MAX_VALUE - 1, 5)).isEqualTo(3);
    }

    @Test
    void theSizeOfARecordAloneIsExact() {
        assertThat(BatchBuilder.sizeAlone(null, new byte[100], List.of()))
                .isEqualTo(Batches.of("x".repeat(100)).sizeBytes());
    }

    @Test
    void noRecordOutgrowsItsSizeBound() {
        Random random = new Random(1);
        BatchBuilder builder = new BatchBuilder(0);
        for (int i = 0; i < 500; i++) {
            byte[] value = new byte[random.nextInt(300)];
            List<RecordHeader> headers = List.of(new RecordHeader("é".repeat(i % 70), null));
            int before = builder.sizeBytes();

            builder.add(random.nextLong(), null, value, headers);

            assertThat((long) builder.sizeBytes() - before)
                    .isLessThanOrEqualTo(BatchBuilder.sizeBound(null, value, headers));
        }
    }

    @Test
    void aCopyForAProducerIsWhatItWouldHaveBuiltAndLeavesTheOriginalAlone() {
        RecordBatch original =
                new BatchBuilder(0).add(5, null, new byte[100], List.of()).build(Compression.GZIP);
        RecordBatch built =
                new BatchBuilder(0).add(5, null, new byte[100], List.of()).build(Compression.GZIP, 7, (short) 8, 9);

        assertThat(original.withProducer(7, (short) 8, 9).bytes()).isEqualTo(built.bytes());
        assertThat(original.hasProducer()).isFalse();
    }
}
