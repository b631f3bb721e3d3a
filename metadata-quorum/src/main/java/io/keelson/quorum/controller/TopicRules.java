package io.keelson.quorum.controller;

import com.google.errorprone.annotations.FormatMethod;
import io.keelson.model.Limits;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.model.TopicName;
import io.keelson.model.UserText;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.settings.TopicSettings;
import java.util.Map;
import java.util.Optional;

/**
 * The checks of a topic request that need no metadata, so that any node can refuse bad input at once. Each throws
 * {@link RefusedException}.
 */
public final class TopicRules {
    private static final int MAX_REQUEST_BYTES = 16 << 10;

    private TopicRules() {}

    public static void validate(CreateTopicRequest request) {
        validateName(request.getName());
        if (request.hasPartitions()) {
            validatePartitionCount(request.getPartitions());
        }
        int factor = request.getReplicationFactor();
        if (request.hasReplicationFactor() && (factor < 1 || factor > Limits.MAX_REPLICAS)) {
            throw refuse(
                    ErrorCode.INVALID_REPLICATION_FACTOR,
                    "The replication factor cannot be %d. Give a number from 1 to %d, and at most the number"
                            + " of storage nodes.",
                    factor,
                    Limits.MAX_REPLICAS);
        }
        validateSettings(request.getSettingsMap(), request.getSerializedSize());
    }

    public static void validate(AlterTopicRequest request) {
        validateName(request.getName());
        if (request.hasPartitions()) {
            validatePartitionCount(request.getPartitions());
        }
        validateSettings(request.getSetMap(), request.getSerializedSize());
        for (String name : request.getResetList()) {
            if (request.containsSet(TopicSettings.CATALOG.named(name).name())) {
                throw refuse(ErrorCode.INVALID_SETTING, "%s is both set and reset. Do only one of the two.", name);
            }
        }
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

    @FormatMethod
    static RefusedException refuse(ErrorCode code, String format, Object... arguments) {
        return new RefusedException(Refusal.of(code, format, arguments));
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

    private static void validateSettings(Map<String, String> settings, int requestBytes) {
        if (requestBytes > MAX_REQUEST_BYTES) {
            throw refuse(
                    ErrorCode.INVALID_REQUEST,
                    "The request takes %d bytes, and the limit is %d. Send fewer or shorter settings.",
                    requestBytes,
                    MAX_REQUEST_BYTES);
        }
        TopicSettings.CATALOG.parse(settings);
    }
}
