package io.keelson.replication.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.model.Limits;
import io.keelson.proto.v1.ErrorCode;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProducerTableTest {
    private static final long EXPIRATION_MILLIS = 1000;
    private static final int MAX_PRODUCERS = 2;

    private ProducerTable table = new ProducerTable(EXPIRATION_MILLIS);
    private long endOffset;
    private long nowMillis;

    @Test
    void batchesAreTakenInOrderFromSequenceZero() {
        assertThat(errorOf(batch(7, 0, 2))).isEqualTo(ErrorCode.OUT_OF_ORDER_SEQUENCE);
        write(batch(7, 0, 0));
        assertThat(errorOf(batch(7, 0, 4))).isEqualTo(ErrorCode.OUT_OF_ORDER_SEQUENCE);
        assertThat(admit(batch(7, 0, 2))).isEqualTo(Admission.APPEND);
    }

    @Test
    void everyBatchThatMayBeInFlightIsRemembered() {
        for (int i = 0; i <= Limits.MAX_BATCHES_IN_FLIGHT; i++) {
            write(batch(7, 0, 2 * i));
        }

        assertThat(errorOf(batch(7, 0, 0))).isEqualTo(ErrorCode.DUPLICATE_SEQUENCE);
        for (int i = 1; i <= Limits.MAX_BATCHES_IN_FLIGHT; i++) {
            assertThat(admit(batch(7, 0, 2 * i))).isEqualTo(new Admission.Repeat(2L * i));
        }
    }

    @Test
    void batchOfAnotherSizeIsNoRepeat() {
        write(batch(7, 0, 0));

        assertThat(errorOf(Batches.fromProducer(7, 0, "one"))).isEqualTo(ErrorCode.DUPLICATE_SEQUENCE);
    }

    @Test
    void sequencesWrapAround() {
        table.apply(batch(7, 0, Integer.MAX_VALUE), nowMillis);

        assertThat(admit(batch(7, 0, 1))).isEqualTo(Admission.APPEND);
        assertThat(admit(batch(7, 0, Integer.MAX_VALUE))).isEqualTo(new Admission.Repeat(0));
        assertThat(errorOf(batch(7, 0, Integer.MAX_VALUE - 2))).isEqualTo(ErrorCode.DUPLICATE_SEQUENCE);
        assertThat(errorOf(batch(7, 0, 3))).isEqualTo(ErrorCode.OUT_OF_ORDER_SEQUENCE);
    }

    @Test
    void newEpochStartsFromZeroAndFencesTheOld() {
        write(batch(7, 0, 0));
        assertThat(errorOf(batch(7, 1, 2))).isEqualTo(ErrorCode.OUT_OF_ORDER_SEQUENCE);

        write(batch(7, 1, 0));
        assertThat(errorOf(batch(7, 0, 2))).isEqualTo(ErrorCode.PRODUCER_FENCED);
        assertThat(admit(batch(7, 1, 0))).isEqualTo(new Admission.Repeat(2));
    }

    @Test
    void expiredProducerMayGoOnInMidSequenceAndANewOneMayNot() {
        write(batch(7, 0, 0));
        nowMillis = EXPIRATION_MILLIS;
        write(Batches.of("other"));
        assertThat(table.size()).isOne();

        nowMillis++;
        write(Batches.of("other"));
        assertThat(table.size()).isZero();
        assertThat(admit(batch(7, 0, 2))).isEqualTo(Admission.APPEND);
        assertThat(errorOf(batch(8, 0, 2))).isEqualTo(ErrorCode.OUT_OF_ORDER_SEQUENCE);
    }

    @Test
    void fullTableRefusesNewcomersUntilItsQuietestProducerExpires() {
        write(batch(7, 0, 0));
        write(batch(8, 0, 0));
        nowMillis = EXPIRATION_MILLIS;
        write(batch(7, 0, 2));
        assertThat(errorOf(batch(9, 0, 0))).isEqualTo(ErrorCode.TOO_MANY_PRODUCERS);

        nowMillis++;
        write(batch(9, 0, 0));
        assertThat(table.size()).isEqualTo(MAX_PRODUCERS);
        assertThat(admit(batch(7, 0, 2))).isEqualTo(new Admission.Repeat(4));
    }

    @Test
    void decodedTableDecidesAsTheOriginalDid() {
        write(batch(5, 0, 0));
        nowMillis = 2 * EXPIRATION_MILLIS;
        write(batch(8, 3, 0));
        write(batch(7, 0, 0));
        write(batch(7, 0, 2));
        List<RecordBatch> questions =
                List.of(batch(5, 0, 2), batch(6, 0, 2), batch(7, 0, 0), batch(7, 0, 4), batch(8, 2, 0));
        List<Admission> answers = questions.stream().map(this::admit).toList();
        ByteBuffer bytes = table.encode();

        table = ProducerTable.decode(bytes.duplicate(), EXPIRATION_MILLIS);
        assertThat(questions).map(this::admit).isEqualTo(answers);
        assertThat(table.encode()).isEqualTo(bytes);
    }

    private static RecordBatch batch(long producerId, int epoch, int sequence) {
        return Batches.builderOf("one", "two").build(Compression.NONE, producerId, (short) epoch, sequence);
    }

    private void write(RecordBatch batch) {
        assertThat(admit(batch)).isEqualTo(Admission.APPEND);
        batch.stamp(endOffset, 0);
        endOffset = batch.endOffset();
        table.apply(batch, nowMillis);
    }

    private Admission admit(RecordBatch batch) {
        return table.admit(batch, Sequencing.CONTINUOUS, MAX_PRODUCERS, nowMillis);
    }

    private ErrorCode errorOf(RecordBatch batch) {
        return ((Admission.Refuse) admit(batch)).refusal().code();
    }
}
