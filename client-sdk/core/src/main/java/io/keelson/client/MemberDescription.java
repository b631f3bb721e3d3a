package io.keelson.client;

import java.util.List;
import java.util.Optional;

/**
 * One consumer of a group. Its ids are its own text: escape them before you show them.
 *
 * @param instanceId present for a static member
 * @param partitions including any that it has been asked to give up. In a classic group they are known only of
 *     consumers, and while the group is stable
 * @param isAway whether it is static and has closed, and its partitions wait for its successor
 */
public record MemberDescription(
        String memberId,
        String clientId,
        Optional<String> instanceId,
        List<TopicPartition> partitions,
        boolean isAway) {
    public MemberDescription {
        partitions = List.copyOf(partitions);
    }
}
