package io.keelson.kafka.groups;

import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.Directory;
import io.keelson.kafka.protocol.InTurn;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.proto.peer.v1.KafkaFetch;
import io.keelson.proto.peer.v1.KafkaFetched;
import io.keelson.proto.v1.CommittedOffset;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartition;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartitions;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopic;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopics;

/** OffsetFetch. The versions that ask about one group are put in the form of those that ask about several. */
final class OffsetFetches {
    private static final int FIRST_WITH_GROUP_ERROR = 2;
    private static final int FIRST_OF_SEVERAL = 8;
    private static final int NONE = -1;

    private record Place(String topic, int index) {}

    private final Map<Place, CommittedOffset> committed = new LinkedHashMap<>();
    private final Set<Place> unstable = new HashSet<>();

    private OffsetFetches(KafkaFetched fetched, boolean requiresStable) {
        fetched.getOffsetsList()
                .forEach(offset -> committed.put(
                        new Place(offset.getTopic(), offset.getPartition().getPartition()), offset));
        if (requiresStable) {
            fetched.getPendingList()
                    .forEach(topic -> topic.getPartitionsList()
                            .forEach(index -> unstable.add(new Place(topic.getTopic(), index))));
        }
    }

    static void fetch(Caller caller, OffsetFetchRequestData request, Consumer<OffsetFetchResponseData> reply) {
        if (caller.version() < FIRST_OF_SEVERAL) {
            OffsetFetchRequestGroup only = asGroup(request);
            fetchOne(caller, only, request.requireStable(), group -> reply.accept(asResponse(caller, only, group)));
            return;
        }
        // What is named twice is answered once, or a small request could call for a reply of any size.
        Map<String, OffsetFetchRequestGroup> groups = new LinkedHashMap<>();
        request.groups().forEach(group -> groups.putIfAbsent(group.groupId(), group));
        InTurn.<OffsetFetchRequestGroup, OffsetFetchResponseGroup>mapInWaves(
                caller.broker().loop(),
                List.copyOf(groups.values()),
                (group, done) -> fetchOne(caller, group, request.requireStable(), done),
                answers -> reply.accept(new OffsetFetchResponseData().setGroups(answers)));
    }

    private static void fetchOne(
            Caller caller,
            OffsetFetchRequestGroup group,
            boolean requiresStable,
            Consumer<OffsetFetchResponseGroup> done) {
        KafkaFetch.Builder fetch = KafkaFetch.newBuilder().setAllTopics(group.topics() == null);
        if (group.topics() != null) {
            group.topics().forEach(topic -> fetch.addTopics(topic.name()));
        }
        if (group.memberId() != null || group.memberEpoch() >= 0) {
            fetch.setClaim(Coordination.claimOf(group.memberId(), null, group.memberEpoch()));
        }
        Coordination.ask(caller, Coordination.about(group.groupId()).setFetch(fetch), Map.of(), outcome -> {
            OffsetFetchResponseGroup answer = new OffsetFetchResponseGroup()
                    .setGroupId(group.groupId())
                    .setErrorCode(outcome.error().code());
            if (!outcome.isRefused()) {
                answer.setTopics(new OffsetFetches(outcome.content().getFetched(), requiresStable)
                        .select(group, caller.directory()));
            }
            done.accept(answer);
        });
    }

    private List<OffsetFetchResponseTopics> select(OffsetFetchRequestGroup group, Directory directory) {
        Map<String, Set<Integer>> wanted = new LinkedHashMap<>();
        Function<String, Set<Integer>> of = topic -> wanted.computeIfAbsent(topic, any -> new LinkedHashSet<>());
        if (group.topics() == null) {
            committed.keySet().forEach(place -> of.apply(place.topic).add(place.index));
        } else {
            group.topics().forEach(topic -> of.apply(topic.name()).addAll(topic.partitionIndexes()));
        }
        return wanted.entrySet().stream()
                .map(topic -> new OffsetFetchResponseTopics()
                        .setName(topic.getKey())
                        .setPartitions(topic.getValue().stream()
                                .map(index -> answerFor(new Place(topic.getKey(), index), directory))
                                .toList()))
                .toList();
    }

    private OffsetFetchResponsePartitions answerFor(Place place, Directory directory) {
        if (directory.topics().objectionTo(place.topic).isPresent()) {
            return withNoOffset(place.index, KafkaError.TOPIC_AUTHORIZATION_FAILED.code());
        }
        CommittedOffset offset = committed.get(place);
        if (unstable.contains(place)) {
            return withNoOffset(place.index, KafkaError.UNSTABLE_OFFSET_COMMIT.code());
        }
        return offset == null
                ? withNoOffset(place.index, KafkaError.NONE.code())
                : new OffsetFetchResponsePartitions()
                        .setPartitionIndex(place.index)
                        .setCommittedOffset(offset.getOffset())
                        .setCommittedLeaderEpoch(offset.hasLeaderEpoch() ? offset.getLeaderEpoch() : NONE)
                        .setMetadata(offset.getMetadata());
    }

    private static OffsetFetchResponsePartitions withNoOffset(int index, short error) {
        return new OffsetFetchResponsePartitions()
                .setPartitionIndex(index)
                .setCommittedOffset(NONE)
                .setErrorCode(error);
    }

    private static OffsetFetchRequestGroup asGroup(OffsetFetchRequestData request) {
        return new OffsetFetchRequestGroup()
                .setGroupId(request.groupId())
                .setTopics(
                        request.topics() == null
                                ? null
                                : request.topics().stream()
                                        .map(topic -> new OffsetFetchRequestTopics()
                                                .setName(topic.name())
                                                .setPartitionIndexes(topic.partitionIndexes()))
                                        .toList());
    }

    private static OffsetFetchResponseData asResponse(
            Caller caller, OffsetFetchRequestGroup asked, OffsetFetchResponseGroup answer) {
        OffsetFetchResponseData response = new OffsetFetchResponseData().setErrorCode(answer.errorCode());
        answer.topics().forEach(topic -> add(response, topic.name(), topic.partitions().stream()));
        if (answer.errorCode() != 0 && caller.version() < FIRST_WITH_GROUP_ERROR && asked.topics() != null) {
            asked.topics()
                    .forEach(topic -> add(
                            response,
                            topic.name(),
                            topic.partitionIndexes().stream().map(index -> withNoOffset(index, answer.errorCode()))));
        }
        return response;
    }

    private static void add(
            OffsetFetchResponseData response, String topic, Stream<OffsetFetchResponsePartitions> partitions) {
        response.topics()
                .add(new OffsetFetchResponseTopic()
                        .setName(topic)
                        .setPartitions(partitions
                                .map(partition -> new OffsetFetchResponsePartition()
                                        .setPartitionIndex(partition.partitionIndex())
                                        .setCommittedOffset(partition.committedOffset())
                                        .setCommittedLeaderEpoch(partition.committedLeaderEpoch())
                                        .setMetadata(partition.metadata())
                                        .setErrorCode(partition.errorCode()))
                                .toList()));
    }
}
