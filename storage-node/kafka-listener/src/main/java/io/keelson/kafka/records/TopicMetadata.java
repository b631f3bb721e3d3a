package io.keelson.kafka.records;

import io.keelson.broker.Lookup;
import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.Directory;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.kafka.protocol.Operations;
import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.model.InternalTopic;
import io.keelson.model.Refusal;
import io.keelson.quorum.image.Candidate;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.image.Topic;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;

/** One Metadata request. */
final class TopicMetadata {
    private static final int FIRST_WITH_LISTENER_ERROR = 6;
    private static final int FIRST_WITH_LOOKUP_BY_ID = 12;

    /**
     * The connection's writes wait behind this request, so it does not wait out an election for what it already knows.
     */
    private static final long FRESHNESS_MILLIS = 250;

    /** Lets the replicas of a new topic open their logs, since some producers never retry. */
    private static final long SETTLING_MILLIS = 100;

    private static final Lookup AS_IT_IS = new Lookup(Optional.empty(), Map.of());

    private final Caller caller;
    private final MetadataRequestData request;
    private final Consumer<MetadataResponseData> reply;
    private final boolean wantsAll;
    private final Set<String> names = new LinkedHashSet<>();
    private final Set<Uuid> ids = new LinkedHashSet<>();
    private Alarm impatience = Alarm.NONE;
    private boolean isOver;

    private TopicMetadata(Caller caller, MetadataRequestData request, Consumer<MetadataResponseData> reply) {
        this.caller = caller;
        this.request = request;
        this.reply = reply;
        wantsAll = request.topics() == null
                || (caller.version() == 0 && request.topics().isEmpty());
        for (MetadataRequestTopic topic : wantsAll ? List.<MetadataRequestTopic>of() : request.topics()) {
            if (topic.name() == null || !topic.topicId().equals(Uuid.ZERO_UUID)) {
                ids.add(topic.topicId());
            } else {
                names.add(topic.name());
            }
        }
    }

    static void handle(Caller caller, MetadataRequestData request, Consumer<MetadataResponseData> reply) {
        new TopicMetadata(caller, request, reply).start();
    }

    private void start() {
        Directory directory = caller.directory();
        Loop loop = caller.broker().loop();
        List<String> unknown =
                names.stream().filter(name -> directory.topic(name).isEmpty()).toList();
        boolean knowsThemAll = unknown.isEmpty()
                && ids.stream()
                        .allMatch(id -> directory.topic(Directory.idOf(id)).isPresent());
        if (knowsThemAll
                && directory.isCurrent()
                && directory.view().controllerId().isEmpty()) {
            finish(AS_IT_IS);
            return;
        }
        if (knowsThemAll || !directory.isCurrent()) {
            impatience = loop.schedule(FRESHNESS_MILLIS, () -> finish(AS_IT_IS));
        }
        caller.broker().cluster().lookUp(unknown, request.allowAutoTopicCreation(), lookup -> {
            if (unknown.stream().anyMatch(name -> caller.directory().topic(name).isPresent())) {
                loop.schedule(SETTLING_MILLIS, () -> finish(lookup));
            } else {
                finish(lookup);
            }
        });
    }

    private void finish(Lookup lookup) {
        if (isOver) {
            return;
        }
        isOver = true;
        impatience.cancel();
        Directory directory = caller.directory();
        if (!directory.isCurrent()) {
            caller.client().hangUp("This node has yet to join its cluster, and the client will ask another.");
        }
        MetadataResponseData response = new MetadataResponseData()
                .setClusterId(directory.view().clusterId())
                .setControllerId(directory.controllerId())
                .setClusterAuthorizedOperations(
                        Operations.onCluster(caller, request.includeClusterAuthorizedOperations()));
        directory
                .brokers()
                .forEach(node -> response.brokers()
                        .add(new MetadataResponseBroker()
                                .setNodeId(node.id())
                                .setHost(node.host())
                                .setPort(node.port())
                                .setRack(node.rack())));
        for (String name :
                wantsAll ? directory.topics().all().stream().map(Topic::name).toList() : names) {
            response.topics()
                    .add(directory
                            .topic(name)
                            .map(topic -> describe(topic, directory))
                            .orElseGet(() -> absent(name, directory.whyAbsent(name, lookup))));
        }
        ids.forEach(id -> response.topics().add(describe(id, directory)));
        reply.accept(response);
    }

    private static MetadataResponseTopic absent(String name, Refusal why) {
        return new MetadataResponseTopic()
                .setName(name)
                .setErrorCode((why.isRetriable() ? KafkaError.LEADER_NOT_AVAILABLE : KafkaError.of(why.code())).code());
    }

    private MetadataResponseTopic describe(Uuid id, Directory directory) {
        MetadataResponseTopic absent = new MetadataResponseTopic().setTopicId(id);
        if (caller.version() < FIRST_WITH_LOOKUP_BY_ID) {
            return absent.setErrorCode(KafkaError.INVALID_REQUEST.code());
        }
        return directory
                .topic(Directory.idOf(id))
                .map(topic -> describe(topic, directory))
                .orElseGet(() -> absent.setName(null)
                        .setErrorCode(directory.whyUnknown(Directory.idOf(id)).code()));
    }

    private MetadataResponseTopic describe(Topic topic, Directory directory) {
        MetadataResponseTopic described = new MetadataResponseTopic()
                .setName(topic.name())
                .setTopicId(Directory.uuidOf(topic.id()))
                .setIsInternal(InternalTopic.named(topic.name()).isPresent())
                .setTopicAuthorizedOperations(
                        Operations.onTopic(caller, request.includeTopicAuthorizedOperations(), topic.name()));
        for (PartitionState state : topic.partitions()) {
            described
                    .partitions()
                    .add(describe(state, directory)
                            .setPartitionIndex(described.partitions().size()));
        }
        return described;
    }

    private MetadataResponsePartition describe(PartitionState state, Directory directory) {
        boolean isInReach = directory.broker(state.leader()).isPresent();
        KafkaError whyNot = state.hasLeader() && caller.version() >= FIRST_WITH_LISTENER_ERROR
                ? KafkaError.LISTENER_NOT_FOUND
                : KafkaError.LEADER_NOT_AVAILABLE;
        return new MetadataResponsePartition()
                .setErrorCode((isInReach ? KafkaError.NONE : whyNot).code())
                .setLeaderId(isInReach ? state.leader() : PartitionState.NO_LEADER)
                .setLeaderEpoch(state.leaderEpoch())
                .setReplicaNodes(state.replicas())
                .setIsrNodes(state.isr().stream().map(Candidate::nodeId).toList())
                .setOfflineReplicas(state.replicas().stream()
                        .filter(id -> directory.broker(id).isEmpty())
                        .toList());
    }
}
