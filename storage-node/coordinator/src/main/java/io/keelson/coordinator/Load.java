package io.keelson.coordinator;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import io.keelson.batch.RecordBatch;
import io.keelson.batch.RecordCursor;
import io.keelson.coordinator.journal.Replies;
import io.keelson.loop.Loop;
import io.keelson.model.Answer;
import io.keelson.replication.CommittedLog;
import io.keelson.replication.Fetched;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.Consumer;

/**
 * Reads a coordinator's partition to its end, and keeps the last value of each key. Only those are then parsed, so what
 * compaction has or has not done makes no difference to the state, and little to the time. Owned by the partition's
 * loop.
 */
final class Load {
    private static final int READ_BYTES = 512 << 10;

    private final CommittedLog log;
    private final Loop loop;
    private final Consumer<Answer<Map<ByteString, ByteString>>> done;
    private final Map<ByteString, ByteString> latest = new LinkedHashMap<>();
    private long compactedEndOffset = Long.MAX_VALUE;

    /** Requires a leader that is in no doubt about its end. */
    Load(CommittedLog log, Loop loop, Consumer<Answer<Map<ByteString, ByteString>>> done) {
        this.log = log;
        this.loop = loop;
        this.done = done;
    }

    void start() {
        readFrom(log.startOffset());
    }

    private void readFrom(long offset) {
        if (offset >= log.endOffset()) {
            done.accept(Answer.of(latest));
        } else {
            log.read(offset, OptionalInt.empty(), READ_BYTES, fetched -> loop.execute(() -> onRead(offset, fetched)));
        }
    }

    private void onRead(long offset, Fetched fetched) {
        compactedEndOffset = Math.min(compactedEndOffset, fetched.compactedEndOffset());
        if (fetched.refusal().isPresent()) {
            done.accept(Answer.refused(fetched.refusal().get()));
        } else if (fetched.tombstoneEndOffset() > Math.max(offset, compactedEndOffset) && !latest.isEmpty()) {
            done.accept(Answer.refused(Replies.unavailable("Compaction has overtaken its load.")));
        } else {
            fetched.slice().batches().forEach(this::take);
            readFrom(fetched.nextOffset());
        }
    }

    private void take(RecordBatch batch) {
        for (RecordCursor record = batch.records(); record.advance(); ) {
            ByteString key = ByteString.copyFrom(record.keyView());
            byte[] value = record.value();
            if (value == null) {
                latest.remove(key);
            } else {
                latest.put(key, UnsafeByteOperations.unsafeWrap(value));
            }
        }
    }
}
