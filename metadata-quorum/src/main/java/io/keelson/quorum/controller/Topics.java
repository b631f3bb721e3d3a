package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.TopicRules.refuse;

import io.keelson.model.PartitionId;
import io.keelson.model.RefusedException;
import io.keelson.model.TopicId;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.MetadataRecord;
import io.keelson.proto.peer.v1.TopicConfigured;
import io.keelson.proto.peer.v1.TopicCreated;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.CreatedTopic;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.ReplicaList;
import io.keelson.quorum.controller.NewPartitions.Order;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.MetadataRecords;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.image.Topic;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.IntUnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides administrators' changes to topics. Each names its topic by id and is safe to repeat. Each returns its
 * response, or throws {@link RefusedException} before it has added any record.
 */
final class Topics {
    private static final Logger LOG = LoggerFactory.getLogger(Topics.class);
    private static final String KEYS_MOVE = "With more partitions, most keys move to another partition. Records already"
            + " written stay where they are, so a key's old and new records may be read out of order.";

    private final int defaultPartitions;
    private final SettingEdits edits;
    private final ReplicationFactors factors;
    private final NewPartitions newPartitions;

    private final Protection protection;

    Topics(Settings nodeSettings, Sessions sessions) {
        this.defaultPartitions = nodeSettings.get(NodeSettings.NUM_PARTITIONS);
        this.edits = new SettingEdits(nodeSettings);
        this.factors = new ReplicationFactors(nodeSettings);
        this.newPartitions = new NewPartitions(sessions, factors);
        this.protection = new Protection(nodeSettings);
    }

    ChangeResponse create(Decision decision, TopicId id, CreateTopicRequest request) {
        TopicRules.validate(request);
        MetadataImage image = decision.outcome();
        String name = request.getName();
        if (image.deletedTopics().contains(id)
                || image.topic(id).filter(Topic::isTrashed).isPresent()) {
            return ChangeResponse.newBuilder()
                    .addWarnings("The topic was created, and has since been deleted.")
                    .build();
        }
        Optional<Topic> namesake = image.topic(name);
        if (namesake.isPresent() && namesake.get().id().equals(id)) {
            return created(request, namesake.get());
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
        Settings settings = edits.of(request.getSettingsMap());
        int count = partitionCountOf(request);
        int factor = factors.choose(image, request);
        List<PartitionState> partitions = newPartitions.place(
                image, new Order(id, count, factor, factors.minInSync(settings, factor), request.getPlacementList()));

        if (!request.getDryRun()) {
            LOG.info("Creating topic {}: partitions {}, replication factor {}", name, count, factor);
            decision.add(MetadataRecord.newBuilder()
                    .setTopicCreated(TopicCreated.newBuilder()
                            .setId(id.toProto())
                            .setName(name)
                            .putAllSettings(settings.given()))
                    .build());
            append(decision, id, 0, partitions);
        }
        return created(request, new Topic(id, name, settings, partitions, OptionalLong.empty()));
    }

    ChangeResponse alter(Decision decision, TopicId id, AlterTopicRequest request) {
        TopicRules.validate(request);
        MetadataImage image = decision.outcome();
        Topic topic = TopicRules.existing(image, id, request.getName());
        int added = addedPartitionCount(topic, request);
        Settings settings = edits.apply(request, topic.settings());
        int factor = topic.replicationFactor();
        int minInSync = factors.minInSync(settings, factor);
        protection.requireSettings(topic, settings);
        List<PartitionChange> minimums = minimumsUnder(settings, topic);
        List<PartitionState> partitions = added == 0
                ? List.of()
                : newPartitions.place(image, new Order(id, added, factor, minInSync, request.getPlacementList()));

        if (!request.getDryRun()) {
            configure(decision, topic, settings);
            minimums.forEach(decision::add);
            append(decision, id, topic.partitions().size(), partitions);
        }
        return ChangeResponse.newBuilder()
                .addAllWarnings(added == 0 ? List.of() : List.of(KEYS_MOVE))
                .addAllWarnings(SettingEdits.warnings(request.getSetMap()))
                .build();
    }

    private int partitionCountOf(CreateTopicRequest request) {
        if (request.getPlacementCount() > 0) {
            return request.getPlacementCount();
        }
        return request.hasPartitions() ? request.getPartitions() : defaultPartitions;
    }

    private ChangeResponse created(CreateTopicRequest request, Topic topic) {
        return ChangeResponse.newBuilder()
                .addAllWarnings(factors.warnings(request, topic.replicationFactor()))
                .addAllWarnings(SettingEdits.warnings(request.getSettingsMap()))
                .setCreated(CreatedTopic.newBuilder()
                        .setId(topic.id().toProto())
                        .setPartitions(topic.partitions().size())
                        .setReplicationFactor(topic.replicationFactor())
                        .setMinInSync(topic.minInSync()))
                .build();
    }

    private static int addedPartitionCount(Topic topic, AlterTopicRequest request) {
        int count = topic.partitions().size();
        int added = request.hasPartitions() ? request.getPartitions() - count : 0;
        // A repeat adds none, and finds the last partitions where it asks for them.
        if (added < 0 || (added == 0 && !endsWith(topic, request.getPlacementList()))) {
            throw refuse(
                    ErrorCode.INVALID_PARTITIONS,
                    "Topic %s has %d partitions, and partitions are never removed. Give a higher number.",
                    UserText.quote(topic.name()),
                    count);
        }
        return added;
    }

    private static boolean endsWith(Topic topic, List<ReplicaList> placement) {
        return topic.partitions().stream()
                .skip(Math.max(0, topic.partitions().size() - placement.size()))
                .map(PartitionState::replicas)
                .toList()
                .equals(placement.stream().map(ReplicaList::getNodesList).toList());
    }

    private static void configure(Decision decision, Topic topic, Settings settings) {
        if (!settings.equals(topic.settings())) {
            decision.add(MetadataRecord.newBuilder()
                    .setTopicConfigured(TopicConfigured.newBuilder()
                            .setId(topic.id().toProto())
                            .putAllSettings(settings.given()))
                    .build());
        }
    }

    private List<PartitionChange> minimumsUnder(Settings settings, Topic topic) {
        Map<Integer, Integer> byFactor = new HashMap<>();
        IntUnaryOperator minimumFor =
                factor -> byFactor.computeIfAbsent(factor, absent -> factors.minInSync(settings, factor));
        List<PartitionChange> changes = new ArrayList<>();
        for (PartitionState state : topic.partitions()) {
            // The settings must fit both sides of a move, since it may finish or be cancelled.
            int lowest = Math.min(
                    minimumFor.applyAsInt(state.home().size()),
                    minimumFor.applyAsInt(state.target().size()));
            protection.requireMinimum(
                    topic,
                    state.move().isEmpty()
                            ? state.minInSync()
                            : Math.min(state.minInSync(), state.target().size()),
                    lowest);
            PartitionChange change = new PartitionChange(new PartitionId(topic.id(), changes.size()), state);
            change.setMinInSync(minimumFor.applyAsInt(state.home().size()));
            changes.add(change);
        }
        return changes;
    }

    private static void append(Decision decision, TopicId id, int firstIndex, List<PartitionState> partitions) {
        for (int i = 0; i < partitions.size(); i++) {
            decision.add(MetadataRecords.partitionChanged(new PartitionId(id, firstIndex + i), partitions.get(i)));
        }
    }
}
