package io.keelson.client.mock;

import io.keelson.client.Acks;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.Position;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Receipt;
import io.keelson.client.TimestampType;
import io.keelson.client.TopicPartition;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One partition of a {@link MockCluster}, whose monitor guards it. */
final class MockLog {
    /** A marker has no record. */
    private record Slot(
            @Nullable ConsumerRecord<byte[], byte[]> record,
            @Nullable MockTransaction transaction) {}

    private final TopicPartition partition;
    private final String topicId;
    private final List<Slot> slots = new ArrayList<>();
    private int stableOffset;

    MockLog(TopicPartition partition, String topicId) {
        this.partition = partition;
        this.topicId = topicId;
    }

    TopicPartition partition() {
        return partition;
    }

    Receipt append(ProducerRecord<byte[], byte[]> record, @Nullable MockTransaction transaction, Acks acks) {
        long offset = slots.size();
        slots.add(new Slot(
                new ConsumerRecord<>(
                        partition,
                        topicId,
                        offset,
                        0,
                        record.timestampMillis().orElseGet(System::currentTimeMillis),
                        TimestampType.CREATE_TIME,
                        copy(record.key()),
                        copy(record.value()),
                        record.headers()),
                transaction));
        return acks == Acks.NONE
                ? new Receipt(partition, topicId, OptionalLong.empty(), OptionalInt.empty(), acks)
                : new Receipt(partition, topicId, OptionalLong.of(offset), OptionalInt.of(0), acks);
    }

    void appendMarker() {
        slots.add(new Slot(null, null));
    }

    long endOffset(boolean readsCommitted) {
        while (stableOffset < slots.size() && !isOpen(slots.get(stableOffset).transaction)) {
            stableOffset++;
        }
        return readsCommitted ? stableOffset : slots.size();
    }

    boolean holds(long offset) {
        return offset <= slots.size();
    }

    /** What a reader gets from the offset on. */
    Stream<ConsumerRecord<byte[], byte[]>> from(long offset, boolean readsCommitted) {
        return LongStream.range(offset, endOffset(readsCommitted))
                .mapToObj(index -> slots.get((int) index))
                .filter(slot -> !readsCommitted || slot.transaction == null || slot.transaction.isCommitted())
                .flatMap(slot -> Stream.ofNullable(slot.record));
    }

    Optional<ConsumerRecord<byte[], byte[]>> firstAt(Instant time, boolean readsCommitted) {
        return from(0, readsCommitted)
                .filter(record -> record.timestampMillis() >= time.toEpochMilli())
                .findFirst();
    }

    Position position(long offset, boolean followsRead) {
        return new Position(offset, followsRead ? OptionalInt.of(0) : OptionalInt.empty(), Optional.of(topicId));
    }

    private static boolean isOpen(@Nullable MockTransaction transaction) {
        return transaction != null && transaction.isOpen();
    }

    private static byte @Nullable [] copy(byte @Nullable [] bytes) {
        return bytes == null ? null : bytes.clone();
    }
}
