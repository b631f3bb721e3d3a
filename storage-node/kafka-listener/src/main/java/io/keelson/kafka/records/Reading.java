package io.keelson.kafka.records;

import io.keelson.batch.RecordBatch;
import io.keelson.kafka.protocol.Batches;
import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Isolation;
import io.keelson.replication.Fetched;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import org.apache.kafka.common.message.FetchResponseData.AbortedTransaction;
import org.apache.kafka.common.message.FetchResponseData.EpochEndOffset;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;

/**
 * What one partition gives to one reply. Some clients make no progress on a reply that has no record at or after their
 * offset, so it reads on past whatever compaction has emptied.
 */
final class Reading {
    private static final int MAX_READS = 64;

    /** Clients of this version may fail on a reply that holds nothing but empty batches. */
    private static final int OLDEST_VERSION = 4;

    final Cursor cursor;
    final Target target;
    final PartitionData data;

    private final Caller caller;
    private final Isolation isolation;
    private final List<RecordBatch> batches = new ArrayList<>();
    private KafkaError error = KafkaError.NONE;
    private long nextOffset;
    private int sizeBytes;
    private long readBytes;
    private int reads;
    private boolean hasRecords;
    private boolean isBehind;

    Reading(Caller caller, Cursor cursor, Isolation isolation) {
        this.caller = caller;
        this.cursor = cursor;
        this.isolation = isolation;
        target = cursor.targetIn(caller.directory());
        nextOffset = cursor.wish.fetchOffset();
        data = new PartitionData()
                .setPartitionIndex(cursor.key.index())
                .setHighWatermark(-1)
                .setRecords(Batches.NONE);
    }

    /**
     * Calls back once, perhaps from inside this call.
     *
     * @param mayExceed whether to take one batch even if it is larger than the limit
     */
    void start(int maxBytes, boolean mayExceed, Runnable done) {
        if (!target.isHere()) {
            fail(target.objection(), done);

        } else {
            read(maxBytes, mayExceed, done);
        }
    }

    KafkaError error() {
        return error;
    }

    /** Whether the client has to act on it: it is an error, or says where their logs part. */
    boolean isUrgent() {
        return error != KafkaError.NONE || data.divergingEpoch().endOffset() >= 0;
    }

    int sizeBytes() {
        return sizeBytes;
    }

    /** What the quota was charged for, which may be more than it holds. */
    long readBytes() {
        return readBytes;
    }

    /** Whether it certainly holds a record or a marker that the client lacks. */
    boolean hasRecords() {
        return hasRecords;
    }

    boolean isBehind() {
        return isBehind;
    }

    long nextOffset() {
        return nextOffset;
    }

    private void read(int maxBytes, boolean mayExceed, Runnable done) {
        int lastEpoch = cursor.wish.lastFetchedEpoch();
        caller.broker()
                .records()
                .fetch(
                        target.partition(),
                        isolation,
                        nextOffset,
                        reads++ == 0 && lastEpoch >= 0 ? OptionalInt.of(lastEpoch) : OptionalInt.empty(),
                        Math.max(mayExceed ? 1 : 0, maxBytes - sizeBytes),
                        fetched -> {
                            if (fetched.refusal().isPresent()) {
                                onRefused(fetched, fetched.refusal().get(), done);
                                return;
                            }
                            int bytes = fetched.slice().sizeBytes();
                            readBytes += bytes;
                            boolean isTaken = bytes > 0 && (mayExceed || sizeBytes + bytes <= maxBytes);
                            mark(fetched);
                            if (isTaken) {
                                take(fetched);
                            }
                            isBehind = (bytes > 0 && !isTaken) || fetched.isBehind(isolation);
                            if (isTaken && isBehind && !hasRecords && reads < MAX_READS) {
                                read(maxBytes, mayExceed, done);
                            } else {
                                finish(done);
                            }
                        });
    }

    private void mark(Fetched fetched) {
        data.setHighWatermark(fetched.highWatermark())
                .setLastStableOffset(fetched.stableOffset())
                .setLogStartOffset(fetched.logStartOffset());
        data.setAbortedTransactions(isolation == Isolation.READ_UNCOMMITTED ? null : data.abortedTransactions());
    }

    private void take(Fetched fetched) {
        for (RecordBatch batch : fetched.slice().batches()) {
            boolean isWhole = batch.recordCount() == batch.offsetCount();
            hasRecords |= batch.recordCount() > 0 && (isWhole || batch.baseOffset() >= cursor.wish.fetchOffset());
            batches.add(batch);
            sizeBytes += batch.sizeBytes();
        }
        nextOffset = fetched.nextOffset();
        if (isolation == Isolation.READ_COMMITTED) {
            // Earlier reads held only what compaction has been through, and it leaves nothing that was aborted.
            data.setAbortedTransactions(fetched.slice().aborted().stream()
                    .map(range -> new AbortedTransaction()
                            .setProducerId(range.producerId())
                            .setFirstOffset(range.firstOffset()))
                    .toList());
        }
    }

    private void finish(Runnable done) {
        if (caller.version() == OLDEST_VERSION
                && !isBehind
                && batches.stream().allMatch(batch -> batch.recordCount() == 0)) {
            batches.clear();
            sizeBytes = 0;
        }
        data.setRecords(new Batches(batches));
        if (batches.isEmpty() && caller.directory().view().controllerId().isEmpty()) {
            // Otherwise the reader would wait here for ever, while a successor takes the writes.
            caller.broker().records().isDeposed(target.partition(), isDeposed -> {
                if (isDeposed) {
                    fail(KafkaError.NOT_LEADER_OR_FOLLOWER, done);
                } else {
                    done.run();
                }
            });
        } else {
            done.run();
        }
    }

    private void onRefused(Fetched fetched, Refusal refusal, Runnable done) {
        if (refusal.code() == ErrorCode.LOG_DIVERGED) {
            mark(fetched);
            caller.broker().offsets().endOfEpoch(target.partition(), cursor.wish.lastFetchedEpoch(), end -> {
                if (end.offset().isPresent()) {
                    data.setDivergingEpoch(new EpochEndOffset()
                            .setEpoch(end.leaderEpoch())
                            .setEndOffset(end.offset().getAsLong()));
                    done.run();
                } else {
                    fail(KafkaError.NOT_LEADER_OR_FOLLOWER, done);
                }
            });
        } else {
            fail(refusal.isRetriable() ? KafkaError.NOT_LEADER_OR_FOLLOWER : KafkaError.of(refusal.code()), done);
        }
    }

    private void fail(KafkaError cause, Runnable done) {
        error = cause;
        sizeBytes = 0;
        isBehind = false;
        data.setErrorCode(cause.code())
                .setHighWatermark(-1)
                .setLastStableOffset(-1)
                .setLogStartOffset(-1)
                .setAbortedTransactions(null)
                .setRecords(Batches.NONE);
        done.run();
    }
}
