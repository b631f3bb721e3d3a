package io.keelson.kafka.admin;

import io.keelson.kafka.protocol.Caller;
import io.keelson.model.PartitionId;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.PartitionState;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ListPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.ListPartitionReassignmentsResponseData;
import org.apache.kafka.common.message.ListPartitionReassignmentsResponseData.OngoingPartitionReassignment;
import org.apache.kafka.common.message.ListPartitionReassignmentsResponseData.OngoingTopicReassignment;

/** Shows the moves that are under way, the balancer's too. */
final class ListReassignments {
    private ListReassignments() {}

    static void handle(
            Caller caller,
            ListPartitionReassignmentsRequestData request,
            Consumer<ListPartitionReassignmentsResponseData> reply) {
        ListPartitionReassignmentsResponseData response =
                new ListPartitionReassignmentsResponseData().setErrorMessage(null);
        caller.broker().operator().describe(answer -> {
            answer.handle(
                    image -> response.setTopics(movesIn(image, request)),
                    refusal -> response.setErrorCode(Outcome.of(refusal).code()).setErrorMessage(refusal.message()));
            reply.accept(response);
        });
    }

    private static List<OngoingTopicReassignment> movesIn(
            MetadataImage image, ListPartitionReassignmentsRequestData request) {
        Map<String, Set<Integer>> asked = new HashMap<>();
        if (request.topics() != null) {
            request.topics()
                    .forEach(topic -> asked.computeIfAbsent(topic.name(), absent -> new HashSet<>())
                            .addAll(topic.partitionIndexes()));
        }
        Map<String, OngoingTopicReassignment> found = new TreeMap<>();
        for (PartitionId id : image.livePartitionsWhere(state -> state.move().isPresent())) {
            String name = image.topic(id.topic()).orElseThrow().name();
            if (request.topics() == null || asked.getOrDefault(name, Set.of()).contains(id.index())) {
                found.computeIfAbsent(name, absent -> new OngoingTopicReassignment().setName(name))
                        .partitions()
                        .add(describe(id.index(), image.partition(id).orElseThrow()));
            }
        }
        return List.copyOf(found.values());
    }

    /** Kafka's tools take the target, in its order, to be the replicas without those that are being removed. */
    private static OngoingPartitionReassignment describe(int index, PartitionState state) {
        List<Integer> removing = state.replicas().stream()
                .filter(node -> !state.target().contains(node))
                .toList();
        return new OngoingPartitionReassignment()
                .setPartitionIndex(index)
                .setReplicas(Stream.concat(state.target().stream(), removing.stream())
                        .toList())
                .setAddingReplicas(state.arriving().stream()
                        .filter(state.target()::contains)
                        .toList())
                .setRemovingReplicas(removing);
    }
}
