package io.keelson.kafka.records;

import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.Directory;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.InternalTopic;
import io.keelson.model.Refusal;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.FindCoordinatorResponseData;
import org.apache.kafka.common.message.FindCoordinatorResponseData.Coordinator;

/** Names the leaders of the internal partitions that groups or transactional ids belong to. */
final class FindCoordinator {
    private static final int FIRST_WITH_MANY_KEYS = 4;
    private static final List<InternalTopic> BY_KEY_TYPE = List.of(InternalTopic.GROUPS, InternalTopic.TRANSACTIONS);

    private FindCoordinator() {}

    static void handle(Caller caller, FindCoordinatorRequestData request, Consumer<FindCoordinatorResponseData> reply) {
        boolean hasMany = caller.version() >= FIRST_WITH_MANY_KEYS;
        List<String> keys = hasMany ? request.coordinatorKeys() : List.of(request.key());
        Consumer<Function<String, Coordinator>> answerEach = find -> {
            List<Coordinator> found =
                    keys.stream().map(key -> find.apply(key).setKey(key)).toList();
            reply.accept(hasMany ? new FindCoordinatorResponseData().setCoordinators(found) : single(found.get(0)));
        };
        if (request.keyType() < 0 || request.keyType() >= BY_KEY_TYPE.size()) {
            answerEach.accept(
                    key -> none(KafkaError.INVALID_REQUEST, "Only groups and transactions have coordinators."));
            return;
        }
        InternalTopic topic = BY_KEY_TYPE.get(request.keyType());
        // Any id will do to have the topic created.
        caller.broker()
                .coordinators()
                .locate(
                        topic,
                        "",
                        answer -> answer.handle(
                                any -> answerEach.accept(key -> leaderOf(caller, topic, key)),
                                refusal -> answerEach.accept(
                                        key -> none(KafkaError.COORDINATOR_NOT_AVAILABLE, refusal.message()))));
    }

    private static Coordinator leaderOf(Caller caller, InternalTopic internal, String key) {
        Optional<Refusal> objection = caller.broker().coordinators().objectionToFinding(internal, key);
        if (objection.isPresent()) {
            return none(KafkaError.of(objection.get().code()), objection.get().message());
        }
        Directory directory = caller.directory();
        return directory
                .view()
                .image()
                .topic(internal.topicName())
                .map(topic -> topic.partitions()
                        .get(InternalTopic.partitionOf(key, topic.partitions().size())))
                .flatMap(state -> directory.broker(state.leader()))
                .map(node -> new Coordinator()
                        .setNodeId(node.id())
                        .setHost(node.host())
                        .setPort(node.port()))
                .orElseGet(() -> none(
                        KafkaError.COORDINATOR_NOT_AVAILABLE,
                        "Its partition has no leader with a KAFKA listener. `keelson cluster health` says more."));
    }

    private static Coordinator none(KafkaError error, String cause) {
        return new Coordinator()
                .setErrorCode(error.code())
                .setErrorMessage(cause)
                .setNodeId(-1)
                .setPort(-1);
    }

    private static FindCoordinatorResponseData single(Coordinator found) {
        return new FindCoordinatorResponseData()
                .setErrorCode(found.errorCode())
                .setErrorMessage(found.errorMessage())
                .setNodeId(found.nodeId())
                .setHost(found.host())
                .setPort(found.port());
    }
}
