package io.keelson.client;

import java.util.List;
import java.util.OptionalLong;

/**
 * The metadata log as the controller sees it.
 *
 * @param members the voters, and the observers that have been heard from lately, by node id
 */
public record QuorumDescription(int leader, long term, long commitIndex, List<Member> members) {
    /**
     * A node that copies the log. Both figures are empty until it has answered this leader.
     *
     * @param syncedIndex the last entry on its disk
     */
    public record Member(int nodeId, boolean isVoter, OptionalLong syncedIndex, OptionalLong silentMillis) {}

    public QuorumDescription {
        members = List.copyOf(members);
    }
}
