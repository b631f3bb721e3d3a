package io.keelson.kafka.admin;

import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.Directory;
import io.keelson.kafka.protocol.InTurn;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.TopicId;
import io.keelson.model.UserText;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.CreatedTopic;
import io.keelson.proto.v1.ReplicaList;
import io.keelson.settings.TopicSettings;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableReplicaAssignment;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopicConfig;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicConfigs;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicResult;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicResultCollection;

/** One CreateTopics request. Each topic is created, or refused, by itself. */
final class CreateTopics {
    private static final int DEFAULT = -1;
    private static final int FIRST_VERSION_WITH_CONFIGS = 5;

    private final Caller caller;
    private final Changes changes;
    private final boolean isDryRun;
    private final ReplyRoom room = new ReplyRoom();

    private CreateTopics(Caller caller, boolean isDryRun) {
        this.caller = caller;
        this.changes = new Changes(caller);
        this.isDryRun = isDryRun;
    }

    static void handle(Caller caller, CreateTopicsRequestData request, Consumer<CreateTopicsResponseData> reply) {
        InTurn.<Part<CreatableTopic>, CreatableTopicResult>map(
                caller.broker().loop(),
                Part.byKey(request.topics(), CreatableTopic::name),
                new CreateTopics(caller, request.validateOnly())::create,
                results -> reply.accept(new CreateTopicsResponseData()
                        .setTopics(new CreatableTopicResultCollection(results.iterator()))));
    }

    private void create(Part<CreatableTopic> part, Consumer<CreatableTopicResult> done) {
        CreatableTopic topic = part.value();
        Optional<Outcome> fault = part.isRepeated() ? Optional.of(Outcome.repeated(topic.name())) : faultIn(topic);
        if (fault.isPresent()) {
            done.accept(resultOf(topic.name(), fault.get()));
            return;
        }
        CreateTopicRequest request = translate(topic);
        changes.create(request, response -> {
            CreatableTopicResult result = resultOf(topic.name(), Outcome.of(response));
            if (response.hasCreated() && caller.version() >= FIRST_VERSION_WITH_CONFIGS) {
                describe(request, response.getCreated(), result);
            }
            done.accept(result);
        });
    }

    /** Finds what Kafka's request can say and the controller's cannot. */
    private static Optional<Outcome> faultIn(CreatableTopic topic) {
        for (CreatableTopicConfig config : topic.configs()) {
            if (config.value() == null) {
                return Optional.of(Outcome.failure(
                        KafkaError.INVALID_CONFIG,
                        "%s has no value. Give it one, or leave it out.",
                        UserText.quote(config.name())));
            }
        }
        int count = topic.assignments().size();
        long numbered = topic.assignments().stream()
                .mapToInt(CreatableReplicaAssignment::partitionIndex)
                .filter(index -> index >= 0 && index < count)
                .distinct()
                .count();
        return numbered == count
                ? Optional.empty()
                : Optional.of(Outcome.failure(
                        KafkaError.INVALID_REPLICA_ASSIGNMENT,
                        "The assignment skips or repeats a partition. Number them from 0 to %d.",
                        count - 1));
    }

    private CreateTopicRequest translate(CreatableTopic topic) {
        CreateTopicRequest.Builder request =
                CreateTopicRequest.newBuilder().setName(topic.name()).setDryRun(isDryRun);
        if (topic.numPartitions() != DEFAULT) {
            request.setPartitions(topic.numPartitions());
        }
        if (topic.replicationFactor() != DEFAULT) {
            request.setReplicationFactor(topic.replicationFactor());
        }
        topic.assignments().stream()
                .sorted(Comparator.comparingInt(CreatableReplicaAssignment::partitionIndex))
                .forEach(partition ->
                        request.addPlacement(ReplicaList.newBuilder().addAllNodes(partition.brokerIds())));
        topic.configs().forEach(config -> request.putSettings(config.name(), config.value()));
        return request.build();
    }

    private CreatableTopicResult resultOf(String name, Outcome outcome) {
        return new CreatableTopicResult()
                .setName(name)
                .setErrorCode(outcome.code())
                .setErrorMessage(room.messageOf(outcome));
    }

    private void describe(CreateTopicRequest request, CreatedTopic created, CreatableTopicResult result) {
        result.setTopicId(Directory.uuidOf(TopicId.from(created.getId())))
                .setNumPartitions(created.getPartitions())
                .setReplicationFactor((short) created.getReplicationFactor());
        if (!caller.broker().cluster().showsSettingsOf(request.getName())) {
            result.setTopicConfigErrorCode(KafkaError.TOPIC_AUTHORIZATION_FAILED.code());
            return;
        }
        List<Config> configs = Config.ofTopic(
                caller.broker().cluster(), TopicSettings.normalize(request.getSettingsMap()), created.getMinInSync());
        if (!room.take(configs.stream().mapToLong(Config::sizeBytes).sum())) {
            result.setTopicConfigErrorCode(ReplyRoom.EXHAUSTED.code());
            return;
        }
        configs.forEach(config -> result.configs()
                .add(new CreatableTopicConfigs()
                        .setName(config.setting().name())
                        .setValue(config.value())
                        .setConfigSource(config.source())));
    }
}
