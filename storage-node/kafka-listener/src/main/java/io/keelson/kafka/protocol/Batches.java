package io.keelson.kafka.protocol;

import io.keelson.batch.RecordBatch;
import java.util.List;
import org.apache.kafka.common.record.internal.BaseRecords;
import org.apache.kafka.common.record.internal.RecordsSend;

/** The records of a reply. They go from the log's buffers to the socket's in one copy. */
public record Batches(List<RecordBatch> all) implements BaseRecords {
    public static final Batches NONE = new Batches(List.of());

    @Override
    public int sizeInBytes() {
        int size = 0;
        for (RecordBatch batch : all) {
            size += batch.sizeBytes();
        }
        return size;
    }

    @Override
    public RecordsSend<?> toSend() {
        throw new UnsupportedOperationException("Only Kafka's own sockets ask for this");
    }
}
