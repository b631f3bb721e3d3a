package io.keelson.server.api.simple;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.keelson.batch.BatchBuilder;
import io.keelson.batch.RecordCursor;
import io.keelson.batch.RecordHeader;
import io.keelson.proto.simple.v1.NewRecord;
import io.keelson.proto.simple.v1.StoredRecord;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Moves records between protobuf messages and batches. */
final class PlainRecords {
    /** Each takes far more room as a message than in a batch. */
    static final int MAX_HEADERS = 10_000;

    private PlainRecords() {}

    static void add(NewRecord record, long nowMillis, BatchBuilder batch) {
        if (record.getHeadersCount() > MAX_HEADERS) {
            throw Exchange.invalid("A record has %d headers. Give at most %d.", record.getHeadersCount(), MAX_HEADERS);
        }
        batch.add(
                record.hasTimestampMillis() ? record.getTimestampMillis() : nowMillis,
                record.hasKey() ? record.getKey().toByteArray() : null,
                record.hasValue() ? record.getValue().toByteArray() : null,
                record.getHeadersList().stream()
                        .map(header -> new RecordHeader(
                                header.getName(),
                                header.hasValue() ? header.getValue().toByteArray() : null))
                        .toList());
    }

    static StoredRecord at(RecordCursor cursor, int partition) {
        if (cursor.headerCount() > MAX_HEADERS) {
            throw Exchange.invalid(
                    "The record at offset %d of partition %d has more than %d headers. Read on from the"
                            + " next offset, or use the SDK.",
                    cursor.offset(), partition, MAX_HEADERS);
        }
        StoredRecord.Builder record = StoredRecord.newBuilder()
                .setPartition(partition)
                .setOffset(cursor.offset())
                .setTimestampMillis(cursor.timestampMillis());
        set(cursor.key(), record::setKey);
        set(cursor.value(), record::setValue);
        for (RecordHeader header : cursor.headers()) {
            set(header.value(), record.addHeadersBuilder().setName(header.name())::setValue);
        }
        return record.build();
    }

    /** The cursor has made the array for this caller alone. */
    private static void set(byte @Nullable [] bytes, Consumer<ByteString> field) {
        if (bytes != null) {
            field.accept(UnsafeByteOperations.unsafeWrap(bytes));
        }
    }
}
