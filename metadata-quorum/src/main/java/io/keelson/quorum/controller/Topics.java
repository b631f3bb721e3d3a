package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.TopicRules.refuse;

import io.keelson.model.Limits;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.MetadataRecord;
import io.keelson.proto.peer.v1.TopicConfigured;
import io.keelson.proto.peer.v1.TopicCreated;
import io.keelson.proto.peer.v1.TopicDeleted;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.proto.v1.ElectLeaderRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.quorum.image.Candidate;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.MetadataRecords;
import io.keelson.quorum.image.NodeRegistration;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.image.Topic;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import io.keelson.settings.TopicSettings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides administrators' changes to topics. Each names its topic by id and is safe to repeat. Each returns its
 * warnings, or throws {@link RefusedException} before it has added any record.
 */
final class Topics {
    private static final Logger LOG = LoggerFactory.getLogger(Topics.class);

    private final Settings nodeSettings;
    private final int defaultPartitions;
    private final ReplicationFactors factors;
    private final Sessions sessions;
    private final Elections elections;
    private final LogReports reports;

    Topics(Settings nodeSettings, Sessions sessions, Elections elections, LogReports reports) {
        this.nodeSettings = nodeSettings;
        this.defaultPartitions = nodeSettings.get(NodeSettings.NUM_PARTITIONS);
        this.factors = new ReplicationFactors(nodeSettings);
        this.sessions = sessions;
        this.elections = elections;
        this.reports = reports;
    }

    List<String> create(Decision decision, TopicId id, CreateTopicRequest request) {
        TopicRules.validate(request);
        MetadataImage image = decision.outcome();
        String name = request.getName();
        if (image.deletedTopics().contains(id)) {
            return List.of("The topic was created, and has since been deleted.");
        }
        Optional<Topic> namesake = image.topic(name);
        if (namesake.isPresent() && namesake.get().id().equals(id)) {
            return factors.warnings(request, namesake.get().replicationFactor());
        }
        if (namesake.isPresent()) {
            throw refuse(
                    ErrorCode.TOPIC_EXISTS,
                    "Topic %s already exists. Choose another name, or delete it first.",
                    UserText.quote(name));
        }
        if (image.topic(id).isPresent()) {
            throw refuse(ErrorCode.INVALID_REQUEST, "Another topic has the id %s. Give a random id, or none.", id);
        }
        Settings settings = parse(request.getSettingsMap());
        int count = request.hasPartitions() ? request.getPartitions() : defaultPartitions;
        int factor = factors.choose(image, request);
        List<PartitionState> partitions = place(image, id, count, factor, factors.minInSync(settings, factor));

        LOG.info("Creating topic {}: partitions {}, replication factor {}", name, count, factor);
        decision.add(MetadataRecord.newBuilder()
                .setTopicCreated(TopicCreated.newBuilder()
                        .setId(id.toProto())
                        .setName(name)
                        .putAllSettings(settings.given()))
                .build());
        append(decision, id, 0, partitions);
        return factors.warnings(request, factor);
    }

    List<String> alter(Decision decision, TopicId id, AlterTopicRequest request) {
        TopicRules.validate(request);
        MetadataImage image = decision.outcome();
        Topic topic = existing(image, id, request.getName());
        int count = topic.partitions().size();
        int added = request.hasPartitions() ? request.getPartitions() - count : 0;
        if (added < 0) {
            throw refuse(
                    ErrorCode.INVALID_PARTITIONS,
                    "Topic %s has %d partitions, and partitions are never removed. Give a higher number.",
                    UserText.quote(topic.name()),
                    count);
        }
        Map<String, String> given = new HashMap<>(topic.settings().given());
        request.getResetList().forEach(given::remove);
        given.putAll(request.getSetMap());
        Settings settings = parse(given);
        int minInSync = factors.minInSync(settings, topic.replicationFactor());
        List<PartitionState> partitions =
                added == 0 ? List.of() : place(image, id, added, topic.replicationFactor(), minInSync);

        if (!settings.equals(topic.settings())) {
            decision.add(MetadataRecord.newBuilder()
                    .setTopicConfigured(
                            TopicConfigured.newBuilder().setId(id.toProto()).putAllSettings(settings.given()))
                    .build());
        }
        for (int index = 0; index < count; index++) {
            PartitionChange change = new PartitionChange(
                    new PartitionId(id, index), topic.partitions().get(index));
            change.setMinInSync(minInSync);
            decision.add(change);
        }
        append(decision, id, count, partitions);
        return added == 0
                ? List.of()
                : List.of("With more partitions, most keys move to another partition. Records already written stay"
                        + " where they are, so a key's old and new records may be read out of order.");
    }

    List<String> delete(Decision decision, TopicId id, DeleteTopicRequest request) {
        if (!decision.committed().deletedTopics().contains(id)) {
            LOG.info(
                    "Deleting topic {}",
                    existing(decision.committed(), id, request.getName()).name());
            reports.forget(id);
            decision.add(MetadataRecord.newBuilder()
                    .setTopicDeleted(TopicDeleted.newBuilder().setId(id.toProto()))
                    .build());
        }
        return List.of();
    }

    List<String> electLeader(Decision decision, TopicId id, ElectLeaderRequest request) {
        Topic topic = existing(decision.committed(), id, request.getTopic());
        PartitionId partition = new PartitionId(id, request.getPartition());
        PartitionState state = decision.partition(partition)
                .orElseThrow(() -> refuse(
                        ErrorCode.INVALID_PARTITIONS,
                        "Topic %s has no partition %d. Give a number from 0 to %d.",
                        UserText.quote(topic.name()),
                        partition.index(),
                        topic.partitions().size() - 1));
        if (state.hasLeader()) {
            return List.of("Node " + state.leader() + " already leads the partition.");
        }
        PartitionChange change = new PartitionChange(partition, state);
        elections.electUncleanly(decision, change);
        if (!change.hasLeader()) {
            throw refuse(
                    ErrorCode.UNAVAILABLE,
                    "The replicas of %s-%d, on nodes %s, are down or have not reported their logs yet. Start"
                            + " one, or try again shortly.",
                    topic.name(),
                    partition.index(),
                    state.replicas());
        }
        decision.add(change);
        return List.of("The leader was elected without waiting for absent replicas. Acknowledged records may"
                + " have been lost.");
    }

    private Settings parse(Map<String, String> given) {
        Settings settings = TopicSettings.normalize(given);
        TopicSettings.requireConsistent(TopicSettings.effective(settings, nodeSettings));
        return settings;
    }

    /** The first ISR is the replicas that are up. The others are not eligible: they have no log to vouch for. */
    private List<PartitionState> place(MetadataImage image, TopicId id, int count, int factor, int minInSync) {
        int existing = image.partitionCount();
        if (existing + count > Limits.MAX_PARTITIONS_PER_CLUSTER) {
            throw refuse(
                    ErrorCode.INVALID_PARTITIONS,
                    "The cluster has %d partitions, and %d more would pass its limit of %d. Ask for fewer, or"
                            + " delete a topic.",
                    existing,
                    count,
                    Limits.MAX_PARTITIONS_PER_CLUSTER);
        }
        factors.requireNodesFor(image, factor);
        if (image.nodes().values().stream().noneMatch(sessions::isServing)) {
            throw refuse(ErrorCode.UNAVAILABLE, "Every storage node is down. Start one, then try again.");
        }
        List<PartitionState> partitions = new ArrayList<>();
        for (List<Integer> replicas : new Placement(image, id, sessions::isServing).place(count, factor)) {
            partitions.add(firstState(image, replicas, minInSync));
        }
        return partitions;
    }

    /** Nothing can commit while the ISR is below its minimum, so until then the absent replicas are complete too. */
    private PartitionState firstState(MetadataImage image, List<Integer> replicas, int minInSync) {
        List<Candidate> isr = new ArrayList<>();
        List<Candidate> absent = new ArrayList<>();
        for (int replica : replicas) {
            NodeRegistration node = image.node(replica).orElseThrow();
            (sessions.isServing(node) ? isr : absent).add(Candidate.of(node));
        }
        return new PartitionState(
                replicas, isr.get(0).nodeId(), 0, 0, minInSync, isr, isr.size() < minInSync ? absent : List.of());
    }

    private static void append(Decision decision, TopicId id, int firstIndex, List<PartitionState> partitions) {
        for (int i = 0; i < partitions.size(); i++) {
            decision.add(MetadataRecords.partitionChanged(new PartitionId(id, firstIndex + i), partitions.get(i)));
        }
    }

    private static Topic existing(MetadataImage image, TopicId id, String name) {
        return image.topic(id)
                .filter(topic -> topic.name().equals(name))
                .orElseThrow(() -> TopicRules.unknownTopic(name));
    }
}
