package io.keelson.client;

import java.util.List;

/**
 * A consumer group, with its members and how far it has read.
 *
 * @param assignor {@code uniform} or {@code range}, or what the members of a classic group have voted for, if anything
 * @param partitions those that it owns or has an offset for, sorted
 */
public record GroupDescription(
        GroupListing summary, String assignor, List<MemberDescription> members, List<GroupProgress> partitions) {
    public GroupDescription {
        members = List.copyOf(members);
        partitions = List.copyOf(partitions);
    }
}
