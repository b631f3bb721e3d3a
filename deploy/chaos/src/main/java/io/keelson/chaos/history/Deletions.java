package io.keelson.chaos.history;

import static java.util.Objects.requireNonNull;

import io.keelson.client.TopicPartition;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** Each time that a partition was first seen to start later, with what was allowed to go at that moment. */
public final class Deletions {
    private final Writes writes;
    private final Allowances allowances;
    private final Map<TopicPartition, NavigableMap<Long, Deletion>> byStartOffset = new HashMap<>();

    /**
     * @param expiredWrites only the writes below this number were old enough
     * @param spareBytes the most by which all the writes so far can have exceeded {@code retention.bytes}
     */
    private record Deletion(String source, long trimOffset, int expiredWrites, long spareBytes) {}

    Deletions(Writes writes, Allowances allowances) {
        this.writes = writes;
        this.allowances = allowances;
    }

    /** Somebody has found, at this time of day, that the records before the offset are deleted. */
    public void saw(String source, TopicPartition partition, long startOffset, long nowMillis) {
        if (startOffset > startOffsetOf(partition)) {
            deletionsOf(partition)
                    .put(
                            startOffset,
                            new Deletion(
                                    source,
                                    allowances.trimOffset(partition),
                                    writes.sentBy(allowances.expiryMillis(partition, nowMillis)),
                                    writes.maxStoredBytes(partition) - allowances.retentionBytes(partition)));
        }
    }

    /** The latest start that anybody has seen. */
    long startOffsetOf(TopicPartition partition) {
        return deletionsOf(partition).isEmpty() ? 0 : deletionsOf(partition).lastKey();
    }

    /** Reports the records that neither a trim, their age nor the size of the log let go. */
    void check(TopicPartition partition, IntTable writeAtOffset, Findings findings) {
        long deletedBytes = 0;
        for (int offset = 0; offset < Math.min(startOffsetOf(partition), writeAtOffset.end()); offset++) {
            int write = writeAtOffset.get(offset);
            if (!writes.wasSentTo(write, partition)) {
                continue;
            }
            deletedBytes += writes.contentOf(write).maxStoredBytes();
            Map.Entry<Long, Deletion> first =
                    requireNonNull(deletionsOf(partition).higherEntry((long) offset));
            Deletion deletion = first.getValue();
            if (offset >= deletion.trimOffset
                    && write >= deletion.expiredWrites
                    && deletedBytes > deletion.spareBytes) {
                int at = offset;
                findings.add(
                        Anomaly.Kind.DELETED_EARLY,
                        () -> "%s offset %s: %s was not due, but for %s the log starts at offset %s"
                                .formatted(partition, at, writes.describe(write), deletion.source, first.getKey()));
            }
        }
    }

    private NavigableMap<Long, Deletion> deletionsOf(TopicPartition partition) {
        return byStartOffset.computeIfAbsent(partition, any -> new TreeMap<>());
    }
}
