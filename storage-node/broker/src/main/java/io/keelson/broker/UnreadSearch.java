package io.keelson.broker;

import io.keelson.batch.RecordBatch;
import io.keelson.batch.RecordCursor;
import io.keelson.replication.CommittedLog;
import io.keelson.replication.Fetched;
import io.keelson.replication.log.TimedOffset;
import java.util.OptionalInt;
import java.util.function.Consumer;

/** Finds the first record that a reader at some offset would get. Runs on the partition's loop. */
final class UnreadSearch {
    private static final int READ_BYTES = 64 << 10;

    /** A longer run of aborted batches is not searched to its end. The answer is then where the search stopped. */
    private static final int MAX_READS = 64;

    private final CommittedLog log;
    private final Consumer<OffsetFound> done;
    private int reads;

    UnreadSearch(CommittedLog log, Consumer<OffsetFound> done) {
        this.log = log;
        this.done = done;
    }

    void from(long offset) {
        if (offset >= log.endOffset()) {
            done.accept(OffsetFound.NOTHING);
        } else if (++reads > MAX_READS) {
            done.accept(OffsetFound.at(offset).having(log.retentionUsedAt(offset)));
        } else {
            log.read(offset, OptionalInt.empty(), READ_BYTES, fetched -> onRead(offset, fetched));
        }
    }

    private void onRead(long offset, Fetched fetched) {
        if (fetched.refusal().isPresent()) {
            done.accept(OffsetFound.refused(fetched.refusal().get()));
            return;
        }
        for (RecordBatch batch : fetched.slice().batches()) {
            for (RecordCursor record = batch.records(); record.advance(); ) {
                if (record.offset() >= offset) {
                    done.accept(OffsetFound.at(new TimedOffset(record.offset(), record.timestampMillis()))
                            .having(log.retentionUsedAt(record.offset())));
                    return;
                }
            }
        }
        from(Math.max(fetched.nextOffset(), log.startOffset()));
    }
}
