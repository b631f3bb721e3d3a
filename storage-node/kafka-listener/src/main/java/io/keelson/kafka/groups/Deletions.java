package io.keelson.kafka.groups;

import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.Directory;
import io.keelson.kafka.protocol.InTurn;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.OffsetDeletion;
import io.keelson.proto.peer.v1.OffsetsDeleted;
import io.keelson.proto.v1.DeleteGroupRequest;
import io.keelson.proto.v1.ErrorCode;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.message.DeleteGroupsRequestData;
import org.apache.kafka.common.message.DeleteGroupsResponseData;
import org.apache.kafka.common.message.DeleteGroupsResponseData.DeletableGroupResult;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.message.OffsetDeleteResponseData.OffsetDeleteResponsePartition;
import org.apache.kafka.common.message.OffsetDeleteResponseData.OffsetDeleteResponseTopic;

/** DeleteGroups and OffsetDelete. */
final class Deletions {
    private static final Map<ErrorCode, KafkaError> GROUP_ERRORS =
            Map.of(ErrorCode.OFFSETS_PENDING, KafkaError.NON_EMPTY_GROUP);

    private Deletions() {}

    static void deleteGroups(Caller caller, DeleteGroupsRequestData request, Consumer<DeleteGroupsResponseData> reply) {
        InTurn.<String, DeletableGroupResult>map(
                caller.broker().loop(),
                new LinkedHashSet<>(request.groupsNames()),
                (group, done) -> Coordination.ask(
                        caller,
                        group,
                        LeaderCall.newBuilder()
                                .setDeleteGroup(DeleteGroupRequest.newBuilder().setGroup(group)),
                        GROUP_ERRORS,
                        outcome -> done.accept(new DeletableGroupResult()
                                .setGroupId(group)
                                .setErrorCode(
                                        (outcome.isAboutNoGroup() ? KafkaError.GROUP_ID_NOT_FOUND : outcome.error())
                                                .code()))),
                results -> {
                    DeleteGroupsResponseData response = new DeleteGroupsResponseData();
                    results.forEach(response.results()::add);
                    reply.accept(response);
                });
    }

    static void deleteOffsets(
            Caller caller, OffsetDeleteRequestData request, Consumer<OffsetDeleteResponseData> reply) {
        Directory directory = caller.directory();
        OffsetDeletion.Builder deletion = OffsetDeletion.newBuilder();
        request.topics()
                .forEach(topic -> topic.partitions()
                        .forEach(partition -> directory
                                .partition(topic.name(), partition.partitionIndex())
                                .ifPresent(known -> deletion.addPartitions(known.toProto()))));
        Coordination.ask(
                caller,
                Coordination.about(request.groupId()).setDeleteOffsets(deletion),
                Map.of(),
                outcome -> reply.accept(
                        outcome.isRefused()
                                ? new OffsetDeleteResponseData()
                                        .setErrorCode(outcome.error().code())
                                : responseOf(request, outcome.content().getOffsetsDeleted(), directory)));
    }

    private static OffsetDeleteResponseData responseOf(
            OffsetDeleteRequestData request, OffsetsDeleted deleted, Directory directory) {
        Set<String> subscribed = new HashSet<>(deleted.getSubscribedTopicsList());
        Map<String, Set<Integer>> named = new LinkedHashMap<>();
        request.topics()
                .forEach(topic -> topic.partitions()
                        .forEach(partition -> named.computeIfAbsent(topic.name(), any -> new LinkedHashSet<>())
                                .add(partition.partitionIndex())));
        OffsetDeleteResponseData response = new OffsetDeleteResponseData();
        named.forEach((name, indexes) -> {
            OffsetDeleteResponseTopic topic = new OffsetDeleteResponseTopic().setName(name);
            KafkaError ifKnown = subscribed.contains(name) ? KafkaError.GROUP_SUBSCRIBED_TO_TOPIC : KafkaError.NONE;
            for (int index : indexes) {
                KafkaError error = directory.partition(name, index).isPresent() ? ifKnown : directory.whyUnknown(name);
                topic.partitions()
                        .add(new OffsetDeleteResponsePartition()
                                .setPartitionIndex(index)
                                .setErrorCode(error.code()));
            }
            response.topics().add(topic);
        });
        return response;
    }
}
