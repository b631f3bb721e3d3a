package io.keelson.kafka.fuzz;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.BatchValidator;
import io.keelson.batch.Batches;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.batch.RecordCursor;
import io.keelson.batch.RecordHeader;
import io.keelson.batch.Thinning;
import io.keelson.model.Limits;
import io.keelson.model.RefusedException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.OptionalInt;
import java.util.zip.CRC32C;

/**
 * A target for Jazzer. It mends the length and the checksum of each input, so that the parser behind them is reached.
 */
public final class BatchFuzzer {
    private static final int LENGTH_AT = 8;
    private static final int COUNTED_FROM = 12;
    private static final int CHECKSUM_AT = 17;
    private static final int CHECKED_FROM = 21;

    private BatchFuzzer() {}

    /** A batch is refused, or else everything that a node does with one later works. */
    public static void fuzzerTestOneInput(byte[] input) {
        RecordBatch batch;
        try {
            batch = BatchValidator.validate(mended(input), Limits.MAX_BATCH_BYTES, false);
        } catch (RefusedException expected) {
            return;
        }
        batch.stamp(1000, 1);
        assertThat(batch.checksumMatches()).isTrue();
        assertThat(contentOf(batch.recompressed(Compression.NONE, OptionalInt.empty())))
                .isEqualTo(contentOf(batch));
        if (batch.recordCount() > 1) {
            assertThat(contentOf(Thinning.without(batch, BitSet.valueOf(new long[] {1}))))
                    .isEqualTo(contentOf(batch).subList(1, batch.recordCount()));
        }
    }

    /** Writes inputs to start from into a folder. */
    public static void main(String[] arguments) throws IOException {
        for (Compression codec : Compression.values()) {
            RecordBatch batch = Batches.builderOf("one", "two")
                    .add(5, new byte[] {1}, null, List.of(new RecordHeader("name", new byte[] {2})))
                    .build(codec);
            Files.write(
                    Path.of(arguments[0], codec.toString()),
                    batch.toByteString().toByteArray());
        }
    }

    private static ByteBuffer mended(byte[] input) {
        ByteBuffer bytes = ByteBuffer.wrap(input.clone());
        if (input.length >= RecordBatch.HEADER_BYTES) {
            CRC32C checksum = new CRC32C();
            checksum.update(input, CHECKED_FROM, input.length - CHECKED_FROM);
            bytes.putInt(LENGTH_AT, input.length - COUNTED_FROM).putInt(CHECKSUM_AT, (int) checksum.getValue());
        }
        return bytes;
    }

    private static List<Object> contentOf(RecordBatch batch) {
        List<Object> content = new ArrayList<>();
        for (RecordCursor record = batch.records(); record.advance(); ) {
            content.add(List.of(
                    record.offset(),
                    record.timestampMillis(),
                    Arrays.hashCode(record.key()),
                    Arrays.hashCode(record.value()),
                    record.headers().size()));
        }
        return content;
    }
}
