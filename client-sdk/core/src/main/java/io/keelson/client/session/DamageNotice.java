package io.keelson.client.session;

import io.keelson.client.TopicPartition;
import io.keelson.model.UserText;
import io.keelson.proto.v1.PartitionInfo;
import java.util.Optional;
import java.util.stream.Collectors;

/** Tells an operator which copies of a leaderless partition are damaged, and what to do. */
final class DamageNotice {
    private static final String NO_INTACT_COPY = "No intact copy is known. If a disk was full or failing, mend it and"
            + " restart its node. If files are damaged, stop their node, run `keelson log salvage NODE.properties"
            + " --topic %1$s --partition %2$s` and start it again. Then run `keelson topic elect %1$s"
            + " --partition %2$s --unclean`.";

    private DamageNotice() {}

    /** Empty unless the partition has no leader, and a replica that could have led is damaged. */
    static Optional<String> of(TopicPartition partition, PartitionInfo info) {
        if (info.hasLeader() || info.getDamageCount() == 0) {
            return Optional.empty();
        }
        String copies = info.getDamageList().stream()
                .map(damage -> "Node " + damage.getNodeId() + ": " + UserText.escape(damage.getDescription()))
                .collect(Collectors.joining(" "));
        String remedy = info.getEligibleCount() > 0
                ? "Start nodes %s, whose copies are not known to be damaged.".formatted(info.getEligibleList())
                : NO_INTACT_COPY.formatted(partition.topic(), partition.partition());
        return Optional.of("%s has no leader. %s Nothing was deleted. %s".formatted(partition, copies, remedy));
    }
}
