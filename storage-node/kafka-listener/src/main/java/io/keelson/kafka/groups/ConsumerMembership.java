package io.keelson.kafka.groups;

import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.Directory;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.TopicId;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.ConsumerHeartbeat;
import io.keelson.proto.peer.v1.ConsumerStanding;
import io.keelson.proto.v1.Assignor;
import io.keelson.proto.v1.Departure;
import io.keelson.proto.v1.ErrorCode;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatRequestData;
import org.apache.kafka.common.message.ConsumerGroupHeartbeatResponseData;
import org.jspecify.annotations.Nullable;

/** ConsumerGroupHeartbeat, by which a client with {@code group.protocol=consumer} joins, stays and leaves. */
final class ConsumerMembership {
    private static final int JOINING_EPOCH = 0;
    private static final int LEAVING_EPOCH = -1;
    private static final int RESTARTING_EPOCH = -2;
    private static final int UNCHANGED = -1;

    private static final Map<String, Assignor> ASSIGNORS = Map.of("uniform", Assignor.UNIFORM, "range", Assignor.RANGE);

    private static final Map<ErrorCode, KafkaError> ERRORS = Map.of(
            ErrorCode.INVALID_SETTING, KafkaError.INVALID_REQUEST,
            ErrorCode.COORDINATOR_FULL, KafkaError.GROUP_MAX_SIZE_REACHED,
            ErrorCode.WRONG_MEMBER_EPOCH, KafkaError.FENCED_MEMBER_EPOCH,
            // Kafka says this when it will not convert a classic group.
            ErrorCode.INCONSISTENT_PROTOCOL, KafkaError.GROUP_ID_NOT_FOUND);

    private ConsumerMembership() {}

    static void heartbeat(
            Caller caller,
            ConsumerGroupHeartbeatRequestData request,
            Consumer<ConsumerGroupHeartbeatResponseData> reply) {
        Optional<String> problem = problemWith(request, caller.version());
        if (problem.isPresent()) {
            reply.accept(refusing(KafkaError.INVALID_REQUEST, problem.get()));
        } else if (request.serverAssignor() != null && !ASSIGNORS.containsKey(request.serverAssignor())) {
            reply.accept(refusing(
                    KafkaError.UNSUPPORTED_ASSIGNOR,
                    "There is no assignor %s. Set group.remote.assignor to uniform or range."
                            .formatted(UserText.quote(request.serverAssignor()))));
        } else {
            Coordination.ask(
                    caller,
                    Coordination.about(request.groupId()).setConsumerHeartbeat(heartbeatOf(caller, request)),
                    ERRORS,
                    outcome -> reply.accept(
                            outcome.isRefused()
                                    ? refusing(outcome.error(), outcome.message())
                                    : responseOf(request, outcome.content().getStanding())));
        }
    }

    private static Optional<String> problemWith(ConsumerGroupHeartbeatRequestData request, int version) {
        int epoch = request.memberEpoch();
        if (request.groupId().isEmpty() || "".equals(request.instanceId()) || "".equals(request.rackId())) {
            return Optional.of("A group id, an instance id or a rack cannot be empty text. Give one, or leave it out.");
        }
        if (request.memberId().isEmpty() && (version > 0 || epoch != JOINING_EPOCH)) {
            return Optional.of("The member id is empty. Choose one at random, and keep it.");
        }
        if (epoch < RESTARTING_EPOCH || (epoch == RESTARTING_EPOCH && request.instanceId() == null)) {
            return Optional.of("A member leaves with epoch -1, or with -2 and its instance id.");
        }
        if (epoch == JOINING_EPOCH
                && !(isWhole(request) && request.topicPartitions().isEmpty())) {
            return Optional.of("To join, give a rebalance timeout, a subscription and an empty list of partitions.");
        }
        return Optional.empty();
    }

    /** A client sends all that it knows when it joins, and after any error. */
    private static boolean isWhole(ConsumerGroupHeartbeatRequestData request) {
        return request.rebalanceTimeoutMs() != UNCHANGED
                && (request.subscribedTopicNames() != null || request.subscribedTopicRegex() != null)
                && request.topicPartitions() != null;
    }

    private static ConsumerHeartbeat heartbeatOf(Caller caller, ConsumerGroupHeartbeatRequestData request) {
        ConsumerHeartbeat.Builder heartbeat = ConsumerHeartbeat.newBuilder()
                .setClaim(Coordination.claimOf(request.memberId(), request.instanceId(), request.memberEpoch()))
                .setClientId(Coordination.clientIdOf(caller))
                .setClientHost(caller.client().host())
                .setDeparture(
                        switch (request.memberEpoch()) {
                            case LEAVING_EPOCH -> Departure.LEAVING;
                            case RESTARTING_EPOCH -> Departure.RESTARTING;
                            default -> Departure.STAYING;
                        });
        Optional.ofNullable(request.rackId()).ifPresent(heartbeat::setRack);
        Optional.ofNullable(request.subscribedTopicRegex()).ifPresent(heartbeat::setPattern);
        Optional.ofNullable(request.serverAssignor()).map(ASSIGNORS::get).ifPresent(heartbeat::setAssignor);
        if (request.rebalanceTimeoutMs() != UNCHANGED) {
            heartbeat.setRebalanceTimeoutMillis(request.rebalanceTimeoutMs());
        }
        if (request.subscribedTopicNames() != null) {
            heartbeat.setTopics(ConsumerHeartbeat.Names.newBuilder().addAllNames(request.subscribedTopicNames()));
        }
        if (request.topicPartitions() != null) {
            ConsumerHeartbeat.Owned.Builder owned = ConsumerHeartbeat.Owned.newBuilder();
            request.topicPartitions()
                    .forEach(topic -> owned.addTopicsBuilder()
                            .setTopicId(Directory.idOf(topic.topicId()).toProto())
                            .addAllPartitions(topic.partitions()));
            heartbeat.setOwned(owned);
        }
        return heartbeat.build();
    }

    private static ConsumerGroupHeartbeatResponseData responseOf(
            ConsumerGroupHeartbeatRequestData request, ConsumerStanding standing) {
        ConsumerGroupHeartbeatResponseData response = new ConsumerGroupHeartbeatResponseData()
                .setMemberId(standing.getMemberId())
                .setMemberEpoch(standing.getMemberEpoch())
                .setHeartbeatIntervalMs(standing.getHeartbeatIntervalMillis());
        // An assignment changes only with the epoch, so a client whose answer was lost is sent it again.
        if (request.memberEpoch() >= JOINING_EPOCH
                && (standing.getMemberEpoch() != request.memberEpoch() || isWhole(request))) {
            response.setAssignment(new ConsumerGroupHeartbeatResponseData.Assignment()
                    .setTopicPartitions(standing.getAssignmentList().stream()
                            .map(topic -> new ConsumerGroupHeartbeatResponseData.TopicPartitions()
                                    .setTopicId(Directory.uuidOf(TopicId.from(topic.getTopicId())))
                                    .setPartitions(topic.getPartitionsList()))
                            .toList()));
        }
        return response;
    }

    private static ConsumerGroupHeartbeatResponseData refusing(KafkaError error, @Nullable String message) {
        return new ConsumerGroupHeartbeatResponseData()
                .setErrorCode(error.code())
                .setErrorMessage(message);
    }
}
