package io.keelson.chaos.history;

import static io.keelson.model.Invariant.check;

import io.keelson.client.TopicPartition;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Every write of a history, numbered from 0 in the order of sending. Each takes twelve bytes. */
public final class Writes {
    private static final int NO_OFFSET = -1;
    private static final int REFUSED = -2;
    private static final int UNKNOWN = -3;
    private static final long TICK_MILLIS = 50;

    private final Map<Origin, Integer> originNumbers = new HashMap<>();
    private final List<Origin> origins = new ArrayList<>();
    private final IntTable originOfWrite = new IntTable();
    private final IntTable contents = new IntTable();
    private final NavigableMap<Long, Integer> firstWriteOfTick = new TreeMap<>();
    private final Map<TopicPartition, Long> maxStoredBytes = new HashMap<>();

    /** An offset or one of the constants, and absent while the write is pending. */
    private final IntTable endings = new IntTable();

    private final Map<Outcome, Long> counts = new EnumMap<>(Outcome.class);
    private final Map<TopicPartition, Long> endOffsets = new TreeMap<>();

    /** Order is promised among the writes that share this. */
    record Origin(String writer, TopicPartition partition) {}

    Writes() {}

    /** Records a send at a time of day, and returns its number. */
    public int send(String writer, TopicPartition partition, Content content, long nowMillis) {
        int write = originOfWrite.end();
        contents.set(write, content.pack());
        firstWriteOfTick.putIfAbsent(nowMillis / TICK_MILLIS, write);
        maxStoredBytes.merge(partition, (long) content.maxStoredBytes(), Long::sum);
        originOfWrite.set(write, originNumbers.computeIfAbsent(new Origin(writer, partition), origin -> {
            origins.add(origin);
            return origins.size() - 1;
        }));
        endOffsets.putIfAbsent(partition, 0L);
        counts.merge(Outcome.PENDING, 1L, Long::sum);
        return write;
    }

    /** Records an acknowledgement, which may come without an offset. */
    public void committed(int write, OptionalLong offset) {
        end(write, Math.toIntExact(offset.orElse(NO_OFFSET)));
        endOffsets.merge(originOf(write).partition(), offset.orElse(NO_OFFSET) + 1, Math::max);
    }

    public void refused(int write) {
        end(write, REFUSED);
    }

    public void unknown(int write) {
        end(write, UNKNOWN);
    }

    public long count(Outcome outcome) {
        return counts.getOrDefault(outcome, 0L);
    }

    /** The offset after the highest that was acknowledged in the partition. */
    public long acknowledgedEndOffset(TopicPartition partition) {
        return endOffsets.getOrDefault(partition, 0L);
    }

    int size() {
        return originOfWrite.end();
    }

    Set<TopicPartition> partitions() {
        return endOffsets.keySet();
    }

    Origin originOf(int write) {
        return origins.get(originOfWrite.get(write));
    }

    Content contentOf(int write) {
        return Content.unpack(contents.get(write));
    }

    /** Every write from this number on was sent after that time of day. */
    int sentBy(long millis) {
        Map.Entry<Long, Integer> later = firstWriteOfTick.higherEntry(millis / TICK_MILLIS);
        return later == null ? size() : later.getValue();
    }

    /** The most that all the writes so far can take in a replica of the partition. */
    long maxStoredBytes(TopicPartition partition) {
        return maxStoredBytes.getOrDefault(partition, 0L);
    }

    /** The number of the write that a record is, or {@link Values#GARBLED}. */
    int identify(byte @Nullable [] key, byte @Nullable [] value, byte @Nullable [] firstHeader) {
        int write = Values.writeOf(value == null ? firstHeader : value);
        if (write < 0 || write >= size()) {
            return write;
        }
        Content content = contentOf(write);
        return content.isTombstone() == (value == null) && Arrays.equals(key, content.keyBytes())
                ? write
                : Values.GARBLED;
    }

    boolean wasSentTo(int write, TopicPartition partition) {
        return write >= 0 && write < size() && originOf(write).partition().equals(partition);
    }

    Outcome outcomeOf(int write) {
        return switch (endings.get(write)) {
            case IntTable.ABSENT -> Outcome.PENDING;
            case REFUSED -> Outcome.REFUSED;
            case UNKNOWN -> Outcome.UNKNOWN;
            default -> Outcome.COMMITTED;
        };
    }

    /** The offset that was acknowledged, or a negative number. */
    int offsetOf(int write) {
        return endings.get(write);
    }

    String describe(int write) {
        if (write < 0 || write >= size()) {
            return "a value that no writer made";
        }
        return "write %s of %s".formatted(write, originOf(write).writer());
    }

    private void end(int write, int ending) {
        check(outcomeOf(write) == Outcome.PENDING, "a write ends once", write);
        endings.set(write, ending);
        counts.merge(Outcome.PENDING, -1L, Long::sum);
        counts.merge(outcomeOf(write), 1L, Long::sum);
    }
}
