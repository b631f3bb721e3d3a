package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.TopicRules.refuse;

import io.keelson.model.PartitionId;
import io.keelson.model.RefusedException;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.ElectLeaderRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.image.Topic;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Decides the elections that an administrator asks for. A partition that needs none is left alone. */
final class RequestedElections {
    private static final String MAY_HAVE_LOST =
            "The leader was elected without waiting for absent replicas." + " Acknowledged records may have been lost.";

    private final Elections elections;

    RequestedElections(Elections elections) {
        this.elections = elections;
    }

    /** @throws RefusedException before it has added any record */
    ChangeResponse hold(Decision decision, TopicId id, ElectLeaderRequest request) {
        TopicRules.validate(request);
        Topic topic = TopicRules.existing(decision.outcome(), id, request.getTopic());
        List<Integer> needy = request.getPartitionsList().stream()
                .distinct()
                .filter(index -> TopicRules.partitionOf(topic, index).needsElection(request.getPreferred()))
                .toList();
        ChangeResponse.Builder response = ChangeResponse.newBuilder();
        if (needy.isEmpty()) {
            int leader = TopicRules.partitionOf(topic, request.getPartitions(0)).leader();
            return response.addWarnings(
                            request.getPartitionsCount() == 1
                                    ? "Node " + leader + " already leads the partition."
                                    : "None of the partitions needs an election.")
                    .build();
        }

        List<Integer> failed = new ArrayList<>();
        for (int index : needy) {
            if (!elect(
                    decision,
                    new PartitionId(id, index),
                    TopicRules.partitionOf(topic, index),
                    request.getPreferred())) {
                failed.add(index);
            }
        }
        if (failed.size() == needy.size()) {
            throw refuse(ErrorCode.UNAVAILABLE, "%s", obstacle(topic, failed, request.getPreferred()));
        }
        if (!request.getPreferred()) {
            response.addWarnings(MAY_HAVE_LOST);
        }
        if (!failed.isEmpty()) {
            response.addWarnings(obstacle(topic, failed, request.getPreferred()));
        }
        return response.build();
    }

    private boolean elect(Decision decision, PartitionId partition, PartitionState state, boolean isPreferred) {
        if (isPreferred) {
            return elections.restorePreferredLeader(decision, partition, state);
        }
        PartitionChange change = new PartitionChange(partition, state);
        elections.electUncleanly(decision, change, state.replicas());
        decision.add(change);
        return change.hasLeader();
    }

    /** Explains the first failure, and counts the others. */
    private static String obstacle(Topic topic, List<Integer> failed, boolean isPreferred) {
        String partition = topic.name() + "-" + failed.get(0);
        List<Integer> replicas = TopicRules.partitionOf(topic, failed.get(0)).replicas();
        String first = isPreferred
                ? String.format(
                        Locale.ROOT,
                        "The preferred leader of %s, node %d, is drained or is not in sync. Start"
                                + " it, or try again shortly.",
                        partition,
                        replicas.get(0))
                : ("The replicas of %s, on nodes %s, are down or have not reported their logs yet. Start one, or try"
                                + " again shortly.")
                        .formatted(partition, replicas);
        return failed.size() == 1 ? first : first + " It is one of " + failed.size() + " such partitions.";
    }
}
