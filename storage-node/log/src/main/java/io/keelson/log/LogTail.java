package io.keelson.log;

import io.keelson.batch.RecordBatch;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.ProducerTable;
import io.keelson.settings.Settings;
import io.keelson.settings.TopicSettings;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The end of a log as its loop sees it, ahead of the disk: the state after the last batch appended, and the batches
 * that will form the next group. It decides where segments start. Owned by the log's loop.
 */
final class LogTail {
    /** When a segment is full. */
    record RollPolicy(int segmentBytes, long segmentMillis) {
        static RollPolicy of(Settings topicSettings) {
            return new RollPolicy(
                    topicSettings.get(TopicSettings.SEGMENT_BYTES), topicSettings.get(TopicSettings.SEGMENT_MS));
        }
    }

    private final ProducerTable producers;
    private EpochHistory epochs;
    private Segment segment;

    private List<Appended> waiting = new ArrayList<>();
    private long waitingBytes;
    private boolean isSealed;
    private boolean onlyLengthens = true;
    private @Nullable ByteBuffer producersAtFirstRoll;

    LogTail(Snapshot end, long producerExpirationMillis) {
        producers = ProducerTable.decode(end.producers().duplicate(), producerExpirationMillis);
        epochs = end.epochs();
        segment = end.segment();
    }

    long endOffset() {
        return segment.endOffset();
    }

    EpochHistory epochs() {
        return epochs;
    }

    ProducerTable producers() {
        return producers;
    }

    Appended append(RecordBatch batch, long appendTimeMillis, RollPolicy policy) {
        boolean rolls = !segment.isEmpty()
                && (isSealed
                        || segment.sizeBytes() + batch.sizeBytes() > policy.segmentBytes()
                        || segment.millisFromFirstAppend(appendTimeMillis) >= policy.segmentMillis());
        if (rolls) {
            isSealed = false;
            segment = Segment.empty(segment.endOffset());
            if (producersAtFirstRoll == null) {
                producersAtFirstRoll = producers.encode();
            }
        }
        EpochHistory before = epochs;
        epochs = epochs.after(batch);
        onlyLengthens &= !segment.isEmpty() && epochs.equals(before);
        segment = segment.after(batch, appendTimeMillis);
        producers.apply(batch, appendTimeMillis);
        Appended appended = new Appended(batch, appendTimeMillis, rolls);
        waiting.add(appended);
        waitingBytes += batch.sizeBytes();
        return appended;
    }

    /** The last segment takes no more batches. */
    void seal() {
        isSealed = !segment.isEmpty();
    }

    /** Says, once, that the last segment is sealed and no batch has come to start the next. Requires no group. */
    boolean takeSeal() {
        if (!isSealed) {
            return false;
        }
        isSealed = false;
        segment = Segment.empty(segment.endOffset());
        return true;
    }

    boolean hasGroup() {
        return !waiting.isEmpty();
    }

    long waitingBytes() {
        return waitingBytes;
    }

    /** Whether the batches that are waiting start no segment and no epoch. */
    boolean onlyLengthens() {
        return onlyLengthens;
    }

    /** Hands over every batch that is waiting. */
    Group takeGroup() {
        Group group = new Group(waiting, waitingBytes, epochs, producersAtFirstRoll);
        waiting = new ArrayList<>();
        waitingBytes = 0;
        onlyLengthens = true;
        producersAtFirstRoll = null;
        return group;
    }
}
