package io.keelson.client.produce;

import io.keelson.batch.RecordHeader;
import io.keelson.client.SendCallback;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A record that has been serialized and is about to join a batch, which copies its bytes.
 *
 * @param partition negative to let the producer choose
 */
@SuppressWarnings("ArrayRecordComponent")
public record OutgoingRecord(
        int partition,
        long timestampMillis,
        byte @Nullable [] key,
        byte @Nullable [] value,
        List<RecordHeader> headers,
        SendCallback callback) {}
