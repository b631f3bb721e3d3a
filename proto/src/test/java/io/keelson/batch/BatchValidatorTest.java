package io.keelson.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.model.Limits;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.ErrorCode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class BatchValidatorTest {
    private final RecordBatch batch = Batches.fromProducer(7, 0, "one", "two", "three");

    @Test
    void acceptsABatchOfExactlyTheLimit() {
        assertThat(BatchValidator.validate(batch.bytes(), batch.sizeBytes(), false)
                        .recordCount())
                .isEqualTo(3);
        assertThatThrownBy(() -> BatchValidator.validate(batch.bytes(), batch.sizeBytes() - 1, false))
                .hasMessageContaining("max.message.bytes is " + (batch.sizeBytes() - 1));
    }

    @Test
    void fillsInALatestTimestampThatTheProducerLeftOut() {
        RecordBatch taken = BatchValidator.validate(
                Forgeries.edited(batch, bytes -> bytes.putLong(RecordBatch.MAX_TIMESTAMP_AT, -1)), 1 << 20, false);
        assertThat(taken.bytes()).isEqualTo(batch.bytes());
    }

    @Test
    void noticesEveryFlippedBitUnderTheChecksum() {
        for (int bit = RecordBatch.MAGIC_AT * 8; bit < batch.sizeBytes() * 8; bit++) {
            byte[] bytes = batch.toByteString().toByteArray();
            bytes[bit / 8] ^= (byte) (1 << bit % 8);
            assertRefused(ByteBuffer.wrap(bytes), ErrorCode.CORRUPT_BATCH, "Check what encodes");
        }
    }

    @Test
    void refusesABatchThatIsCutOffAnywhere() {
        for (int length = 0; length < batch.sizeBytes(); length++) {
            assertRefused(batch.bytes().limit(length), ErrorCode.CORRUPT_BATCH, "not a whole record batch");
        }
    }

    @Test
    void refusesTwoBatchesInOneWrite() {
        ByteBuffer two = ByteBuffer.allocate(2 * batch.sizeBytes())
                .put(batch.bytes())
                .put(batch.bytes())
                .flip();

        assertThat(RecordBatch.split(two)).hasSize(2);
        assertRefused(two, ErrorCode.INVALID_BATCH, "exactly one batch");
    }

    @ParameterizedTest
    @CsvSource({"0x20, control batch", "0x08, only a node may set", "0x05, codec 5"})
    void refusesAttributesThatAProducerMayNotSet(short attributes, String cause) {
        assertInvalid(bytes -> bytes.putShort(RecordBatch.ATTRIBUTES_AT, attributes), cause);
    }

    @Test
    void refusesATransactionalBatchOfNoProducer() {
        assertInvalid(
                bytes -> bytes.putShort(RecordBatch.ATTRIBUTES_AT, (short) RecordBatch.TRANSACTIONAL_BIT)
                        .putLong(RecordBatch.PRODUCER_ID_AT, RecordBatch.NO_PRODUCER_ID),
                "has no producer id");
    }

    @Test
    void refusesAHeaderThatMisdescribesItsRecords() {
        assertInvalid(bytes -> bytes.putInt(RecordBatch.RECORD_COUNT_AT, 0), "no records");
        assertInvalid(bytes -> bytes.putInt(RecordBatch.LAST_OFFSET_DELTA_AT, 9), "disagree");
        assertInvalid(bytes -> claimRecords(bytes, 2), "bytes follow the last record");
        assertInvalid(bytes -> claimRecords(bytes, Integer.MAX_VALUE), "cut off");

        assertInvalid(bytes -> bytes.putInt(RecordBatch.BASE_SEQUENCE_AT, -1), "negative");
    }

    @ParameterizedTest
    @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
    void refusesABatchThatInflatesPastTheLimit(Compression compression) {
        RecordBatch inflating = new BatchBuilder(0)
                .add(0, null, new byte[Limits.MAX_INFLATED_BYTES], List.of())
                .build(compression);

        assertRefused(inflating.bytes(), ErrorCode.BATCH_TOO_LARGE, "inflates past the limit of 16777216 bytes");
    }

    @Test
    void refusesASnappyBlockByTheSizeThatItClaims() {
        byte[] claimOf32MiB = Arrays.copyOf(new byte[] {-1, -1, -1, 0x0F}, 2 << 20);

        assertRefused(
                Forgeries.withBody(batch, Compression.SNAPPY, claimOf32MiB), ErrorCode.BATCH_TOO_LARGE, "inflates");
    }

    @ParameterizedTest
    @EnumSource
    void aMutatedBatchIsEitherRefusedOrWhollyReadable(Compression compression) {
        RecordBatch original = Batches.builderOf("one", "", "three".repeat(20))
                .add(5, new byte[] {1}, null, List.of(new RecordHeader("name", new byte[] {2})))
                .build(compression);
        Random random = new Random(compression.id());
        int refused = 0;
        for (int trial = 0; trial < 3000; trial++) {
            RecordBatch accepted;
            try {
                accepted = BatchValidator.validate(mutate(original, random), Limits.MAX_BATCH_BYTES, false);
            } catch (RefusedException expected) {
                refused++;
                continue;
            }
            assertThat(readEveryField(accepted)).as("trial %d", trial).hasSize(3 * accepted.offsetCount());
        }
        assertThat(refused).isBetween(1000, 2999);
    }

    private static ByteBuffer mutate(RecordBatch batch, Random random) {
        if (random.nextInt(5) == 0) {
            byte[] body = Forgeries.bodyOf(batch);
            return Forgeries.withBody(batch, batch.compression(), Arrays.copyOf(body, random.nextInt(body.length + 9)));
        }
        return Forgeries.edited(batch, bytes -> {
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                bytes.put(random.nextInt(bytes.limit()), (byte) (random.nextBoolean() ? -1 : random.nextInt()));
            }
        });
    }

    private static List<Object> readEveryField(RecordBatch batch) {
        List<Object> fields = new ArrayList<>();
        for (RecordCursor record = batch.records(); record.advance(); ) {
            Collections.addAll(fields, record.key(), record.value(), record.headers());
        }
        return fields;
    }

    private static void claimRecords(ByteBuffer bytes, int count) {
        bytes.putInt(RecordBatch.RECORD_COUNT_AT, count).putInt(RecordBatch.LAST_OFFSET_DELTA_AT, count - 1);
    }

    private void assertInvalid(Consumer<ByteBuffer> edit, String cause) {
        assertRefused(Forgeries.edited(batch, edit), ErrorCode.INVALID_BATCH, cause);
    }

    private static void assertRefused(ByteBuffer bytes, ErrorCode code, String cause) {
        assertThatExceptionOfType(RefusedException.class)
                .isThrownBy(() -> BatchValidator.validate(bytes, Limits.MAX_BATCH_BYTES, false))
                .withMessageContaining(cause)
                .matches(refused -> refused.refusal().code() == code, code.name());
    }
}
