package io.keelson.chaos;

import io.keelson.client.TopicPartition;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Commits over time, counted from the start of the workload. Filled on the clients' loop, and read once that has ended.
 */
public final class Activity {
    public static final long SLICE_MILLIS = 250;

    /** A shorter gap between a partition's commits is only the rhythm of the writers. */
    public static final long MIN_STALL_MILLIS = 50;

    private final List<Slice> slices = new ArrayList<>();
    private final List<Stall> stalls = new ArrayList<>();
    private final Map<TopicPartition, Long> lastCommitMillis = new HashMap<>();

    /** The writes that committed in a stretch of time. */
    public record Slice(long commits, double latencySumMillis, double slowestMillis) {
        public static final Slice EMPTY = new Slice(0, 0, 0);

        public Slice plus(Slice other) {
            return new Slice(
                    commits + other.commits,
                    latencySumMillis + other.latencySumMillis,
                    Math.max(slowestMillis, other.slowestMillis));
        }
    }

    private record Stall(long startMillis, long endMillis) {}

    public void committed(TopicPartition partition, long atMillis, double latencyMillis) {
        int index = reach(atMillis);
        slices.set(index, slices.get(index).plus(new Slice(1, latencyMillis, latencyMillis)));
        Long lastMillis = lastCommitMillis.put(partition, atMillis);
        if (lastMillis != null) {
            noteGap(lastMillis, atMillis);
        }
    }

    /** The writers have stopped, so any stall that is still going on ends here. */
    public void finish(long atMillis) {
        reach(atMillis);
        lastCommitMillis.values().forEach(lastMillis -> noteGap(lastMillis, atMillis));
        lastCommitMillis.clear();
    }

    /** One for each {@link #SLICE_MILLIS}. */
    public List<Slice> slices() {
        return Collections.unmodifiableList(slices);
    }

    /** The longest time within the period for which some partition committed nothing, or 0 if none stalled. */
    public long longestStallMillis(long fromMillis, long toMillis) {
        return stalls.stream()
                .mapToLong(stall -> Math.min(stall.endMillis, toMillis) - Math.max(stall.startMillis, fromMillis))
                .filter(millis -> millis >= MIN_STALL_MILLIS)
                .max()
                .orElse(0);
    }

    private int reach(long atMillis) {
        int index = (int) (atMillis / SLICE_MILLIS);
        while (slices.size() <= index) {
            slices.add(Slice.EMPTY);
        }
        return index;
    }

    private void noteGap(long startMillis, long endMillis) {
        if (endMillis - startMillis >= MIN_STALL_MILLIS) {
            stalls.add(new Stall(startMillis, endMillis));
        }
    }
}
