package io.keelson.client.group;

import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that the loop and the polling thread share about one membership. Thread-safe.
 *
 * <p>Invariant: a partition is claimed before the application hears of it, and only while the target has it. So one
 * that is in neither the target nor the claims is not being read, and may be handed back without waiting for a poll.
 */
final class Standing {
    /**
     * What the coordinator last said that the member should own.
     *
     * @param standby the partition numbers that it should keep copies of
     * @param settledFor the subscription for which this is all that it is to get, if any
     */
    record Target(
            int epoch,
            NavigableMap<TopicPartition, TopicId> partitions,
            List<Integer> standby,
            @Nullable Subscription settledFor) {}

    private final NavigableSet<PartitionId> claimed = new TreeSet<>();
    private Target target = new Target(0, new TreeMap<>(), List.of(), null);
    private long leaseEndMillis;
    private long polledMillis;
    private @Nullable Trouble endedBy;

    static List<PartitionId> idsOf(Map<TopicPartition, TopicId> partitions) {
        return partitions.entrySet().stream()
                .map(entry -> new PartitionId(entry.getValue(), entry.getKey().partition()))
                .toList();
    }

    synchronized Target target() {
        return target;
    }

    synchronized void renew(Target next, long untilMillis) {
        // Keeping the object lets every poll see at no cost that nothing has changed.
        target = next.equals(target) ? target : next;
        leaseEndMillis = untilMillis;
    }

    /** Fails if the target has moved on, or if an earlier claim to one of them has yet to be released. */
    synchronized boolean claim(Target seen, List<PartitionId> partitions) {
        if (endedBy != null || !target.equals(seen) || partitions.stream().anyMatch(claimed::contains)) {
            return false;
        }
        claimed.addAll(partitions);
        return true;
    }

    synchronized void release(List<PartitionId> partitions) {
        partitions.forEach(claimed::remove);
    }

    synchronized NavigableSet<PartitionId> owned() {
        NavigableSet<PartitionId> owned = new TreeSet<>(claimed);
        owned.addAll(idsOf(target.partitions()));
        return owned;
    }

    /** Returns whether it is certain that no other member has been given the claimed partitions. */
    synchronized boolean onPoll(long nowMillis) {
        polledMillis = nowMillis;
        return endedBy == null && nowMillis < leaseEndMillis;
    }

    /** Returns whether this ended it. */
    synchronized boolean endUnlessPolledSince(long sinceMillis, Supplier<Trouble> why) {
        return polledMillis < sinceMillis && end(why.get());
    }

    /** Returns whether this ended it. */
    synchronized boolean end(Trouble why) {
        boolean isFirst = endedBy == null;
        endedBy = isFirst ? why : endedBy;
        return isFirst;
    }

    synchronized Optional<Trouble> endedBy() {
        return Optional.ofNullable(endedBy);
    }
}
