package io.keelson.client;

import static java.util.Objects.requireNonNull;

/**
 * A consumer's standing in its group, by which the cluster refuses a transaction's offsets if the consumer has lost the
 * partitions. Take it from the consumer after the poll whose records the offsets cover.
 *
 * @param memberId empty for a consumer that assigns its own partitions
 * @param memberEpoch that of the assignment that a poll last told the application of
 */
public record GroupMetadata(String groupId, String memberId, int memberEpoch) {
    public GroupMetadata {
        requireNonNull(groupId, "groupId");
        requireNonNull(memberId, "memberId");
    }
}
