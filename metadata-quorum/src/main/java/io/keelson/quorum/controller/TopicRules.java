package io.keelson.quorum.controller;

import com.google.errorprone.annotations.FormatMethod;
import io.keelson.model.Limits;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.model.TopicId;
import io.keelson.model.TopicName;
import io.keelson.model.UserText;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.ElectLeaderRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.MoveReplicasRequest;
import io.keelson.proto.v1.PartitionTarget;
import io.keelson.proto.v1.ReplicaList;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.image.Topic;
import io.keelson.settings.TopicSettings;
import java.util.List;
import java.util.Optional;

/**
 * The checks of a topic request that need no metadata, so that any node can refuse bad input at once. Each throws
 * {@link RefusedException}.
 */
public final class TopicRules {
    private static final int MAX_REQUEST_BYTES = 16 << 10;
    /** What a request may take besides, for each partition that it places. */
    private static final int MAX_REPLICA_LIST_BYTES = 64;

    private TopicRules() {}

    public static void validate(CreateTopicRequest request) {
        validateName(request.getName());
        if (request.hasPartitions()) {
            validatePartitionCount(request.getPartitions());
        }
        if (request.hasReplicationFactor()) {
            validateFactor(request.getReplicationFactor());
        }
        if (request.getPlacementCount() > 0 && (request.hasPartitions() || request.hasReplicationFactor())) {
            throw refuse(
                    ErrorCode.INVALID_REQUEST,
                    "A placement decides the number of partitions and the replication factor. Leave those out.");
        }
        validatePlacement(request.getPlacementList());
        validateSize(request.getSerializedSize(), request.getPlacementCount());
        TopicSettings.CATALOG.parse(request.getSettingsMap());
    }

    public static void validate(AlterTopicRequest request) {
        validateName(request.getName());
        if (request.hasPartitions()) {
            validatePartitionCount(request.getPartitions());
        } else if (request.getPlacementCount() > 0) {
            throw refuse(ErrorCode.INVALID_REQUEST, "Only new partitions can be placed. Give their new total too.");
        }
        if (request.hasReplicationFactor()) {
            validateFactor(request.getReplicationFactor());
            if (request.hasPartitions()
                    || request.getResetOthers()
                    || !SettingEdits.namesIn(request).isEmpty()) {
                throw refuse(
                        ErrorCode.INVALID_REQUEST,
                        "The replication factor changes by itself. Make the other changes before or after.");
            }
        }
        validatePlacement(request.getPlacementList());
        validateSize(request.getSerializedSize(), request.getPlacementCount());
        SettingEdits.validate(request);
    }

    public static void validate(ElectLeaderRequest request) {
        validateName(request.getTopic());
        int count = request.getPartitionsCount();
        if (count < 1 || count > Limits.MAX_PARTITIONS_PER_TOPIC) {
            throw refuse(
                    ErrorCode.INVALID_REQUEST,
                    "An election cannot be for %d partitions. Name 1 to %d.",
                    count,
                    Limits.MAX_PARTITIONS_PER_TOPIC);
        }
    }

    public static void validate(MoveReplicasRequest request) {
        validateName(request.getTopic());
        List<PartitionTarget> targets = request.getPartitionsList();
        if (targets.isEmpty()
                || targets.size() > Limits.MAX_PARTITIONS_PER_TOPIC
                || targets.stream()
                                .map(PartitionTarget::getPartition)
                                .distinct()
                                .count()
                        < targets.size()) {
            throw refuse(
                    ErrorCode.INVALID_REQUEST,
                    "A move names 1 to %d partitions, each once.",
                    Limits.MAX_PARTITIONS_PER_TOPIC);
        }
        targets.stream()
                .filter(target -> target.getNodesCount() > 0)
                .forEach(target -> validatePlacement(List.of(ReplicaList.newBuilder()
                        .addAllNodes(target.getNodesList())
                        .build())));
        validateSize(request.getSerializedSize(), targets.size());
    }

    public static void validateName(String name) {
        Optional<Refusal> problem = TopicName.problemWith(name);
        if (problem.isPresent()) {
            throw new RefusedException(problem.get());
        }
    }

    public static RefusedException unknownTopic(String name) {
        return refuse(
                ErrorCode.UNKNOWN_TOPIC,
                "There is no topic %s. `keelson topic list` shows those that exist.",
                UserText.quote(name));
    }

    /** The topic of that id, if it has that name. */
    static Topic existing(MetadataImage image, TopicId id, String name) {
        return image.liveTopic(id).filter(topic -> topic.name().equals(name)).orElseThrow(() -> unknownTopic(name));
    }

    static PartitionState partitionOf(Topic topic, int index) {
        return topic.partition(index)
                .orElseThrow(() -> refuse(
                        ErrorCode.INVALID_PARTITIONS,
                        "Topic %s has no partition %d. Give a number from 0 to %d.",
                        UserText.quote(topic.name()),
                        index,
                        topic.partitions().size() - 1));
    }

    @FormatMethod
    static RefusedException refuse(ErrorCode code, String format, Object... arguments) {
        return new RefusedException(Refusal.of(code, format, arguments));
    }

    private static void validateFactor(int factor) {
        if (factor < 1 || factor > Limits.MAX_REPLICAS) {
            throw refuse(
                    ErrorCode.INVALID_REPLICATION_FACTOR,
                    "The replication factor cannot be %d. Give a number from 1 to %d, and at most the number"
                            + " of storage nodes.",
                    factor,
                    Limits.MAX_REPLICAS);
        }
    }

    private static void validatePartitionCount(int count) {
        if (count < 1 || count > Limits.MAX_PARTITIONS_PER_TOPIC) {
            throw refuse(
                    ErrorCode.INVALID_PARTITIONS,
                    "A topic cannot have %d partitions. Give a number from 1 to %d.",
                    count,
                    Limits.MAX_PARTITIONS_PER_TOPIC);
        }
    }

    private static void validatePlacement(List<ReplicaList> placement) {
        if (!placement.isEmpty()) {
            validatePartitionCount(placement.size());
        }
        for (ReplicaList replicas : placement) {
            int count = replicas.getNodesCount();
            if (count < 1
                    || count > Limits.MAX_REPLICAS
                    || count != placement.get(0).getNodesCount()) {
                throw refuse(
                        ErrorCode.INVALID_PLACEMENT,
                        "A partition is placed on %d nodes. Give each the same number, from 1 to %d.",
                        count,
                        Limits.MAX_REPLICAS);
            }
            if (replicas.getNodesList().stream()
                            .filter(id -> id >= 0)
                            .distinct()
                            .count()
                    < count) {
                throw refuse(
                        ErrorCode.INVALID_PLACEMENT,
                        "A partition cannot be placed on %s. Give the ids of different nodes.",
                        replicas.getNodesList());
            }
        }
    }

    private static void validateSize(int requestBytes, int placedPartitions) {
        int limitBytes = MAX_REQUEST_BYTES + placedPartitions * MAX_REPLICA_LIST_BYTES;
        if (requestBytes > limitBytes) {
            throw refuse(
                    ErrorCode.INVALID_REQUEST,
                    "The request takes %d bytes, and the limit is %d. Send fewer or shorter settings.",
                    requestBytes,
                    limitBytes);
        }
    }
}
