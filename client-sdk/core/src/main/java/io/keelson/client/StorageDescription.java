package io.keelson.client;

import java.util.List;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/**
 * What a partition's leader holds, and how its clean-up stands.
 *
 * @param startOffset the first offset that can be read
 * @param endOffset the offset after the last record that this leader knows to be committed
 * @param dirtyBytes the size of the segments that hold records which have not been compacted
 * @param compactedEndOffset no key has two records below this in the leader's copy
 * @param compactionTargetOffset how far this leader has told the replicas to compact
 * @param compactionProgress from 0 to 1, while the leader is compacting
 * @param reclaimedBytes what compaction has freed since the leader's node opened this log; compare two figures only if
 *     their leader epochs are the same
 * @param holds what is holding clean-up back, for a person to read
 * @param obstacles those of the holds that will not end by themselves
 */
public record StorageDescription(
        TopicPartition topicPartition,
        int leader,
        int leaderEpoch,
        long startOffset,
        long endOffset,
        long sizeBytes,
        int segmentCount,
        long dirtyBytes,
        long compactedEndOffset,
        long compactionTargetOffset,
        OptionalDouble compactionProgress,
        long reclaimedBytes,
        List<FollowerDescription> followers,
        List<String> holds,
        List<String> obstacles) {
    public StorageDescription {
        followers = List.copyOf(followers);
        holds = List.copyOf(holds);
        obstacles = List.copyOf(obstacles);
    }

    /** The share of the log that has not been compacted, from 0 to 1. */
    public double dirtyRatio() {
        return sizeBytes == 0 ? 0 : (double) dirtyBytes / sizeBytes;
    }

    /** The in-sync replicas, the leader first, that are not known to have compacted through the offset. */
    public List<Integer> replicasYetToCompact(long offset) {
        Stream<Integer> behind = followers.stream()
                .filter(follower ->
                        follower.isInSync() && follower.compactedEndOffset().orElse(0) < offset)
                .map(FollowerDescription::nodeId);
        return Stream.concat(compactedEndOffset < offset ? Stream.of(leader) : Stream.empty(), behind)
                .toList();
    }
}
