package io.keelson.chaos.workload;

import static io.keelson.model.Invariant.check;

import io.keelson.chaos.history.Content;
import io.keelson.chaos.history.Values;
import io.keelson.client.TopicPartition;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * What a writer sends: records at a steady rate, each to one of the partitions and of a size in the range. Most have a
 * key, and some of those are tombstones.
 */
public record Load(List<TopicPartition> partitions, int recordsPerSecond, int minValueBytes, int maxValueBytes) {
    private static final int KEYLESS_ONE_IN = 10;
    private static final int TOMBSTONE_ONE_IN = 4;
    private static final int OLD_KEY_ONE_IN = 6;
    private static final int WRITES_PER_KEY = 4;
    private static final int KEYS_IN_USE = 6;

    public Load {
        partitions = List.copyOf(partitions);
        check(!partitions.isEmpty() && recordsPerSecond > 0, "there is something to send", partitions);
        check(Values.MIN_BYTES <= minValueBytes && minValueBytes <= maxValueBytes, "values fit", minValueBytes);
    }

    /**
     * The keys in use move on as the partition grows, since a key that was written for ever would soon hide that it had
     * once vanished or come back.
     */
    Content next(long endOffset, RandomGenerator random) {
        int valueBytes = random.nextInt(minValueBytes, maxValueBytes + 1);
        if (random.nextInt(KEYLESS_ONE_IN) == 0) {
            return new Content(Content.NO_KEY, valueBytes);
        }
        long newest = endOffset / WRITES_PER_KEY + random.nextInt(KEYS_IN_USE);
        int key = (int) ((random.nextInt(OLD_KEY_ONE_IN) == 0 ? random.nextLong(newest + 1) : newest) % Content.KEYS);
        return random.nextInt(TOMBSTONE_ONE_IN) == 0 ? Content.tombstone(key) : new Content(key, valueBytes);
    }
}
