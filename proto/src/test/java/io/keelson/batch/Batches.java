package io.keelson.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;

/** Makes and reads batches of text values, for tests. */
public final class Batches {
    public static final long TIMESTAMP_MILLIS = 1_800_000_000_000L;

    private Batches() {}

    public static RecordBatch of(String... values) {
        return builderOf(values).build(Compression.NONE);
    }

    public static RecordBatch fromProducer(long producerId, int baseSequence, String... values) {
        return builderOf(values).build(Compression.NONE, producerId, (short) 0, baseSequence);
    }

    public static BatchBuilder builderOf(String... values) {
        BatchBuilder builder = new BatchBuilder(128);
        for (String value : values) {
            builder.add(TIMESTAMP_MILLIS, null, value.getBytes(UTF_8), List.of());
        }
        return builder;
    }

    public static List<String> valuesOf(List<RecordBatch> batches) {
        List<String> values = new ArrayList<>();
        for (RecordBatch batch : batches) {
            for (RecordCursor record = batch.records(); record.advance(); ) {
                values.add(new String(record.value(), UTF_8));
            }
        }
        return values;
    }
}
