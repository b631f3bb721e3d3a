package io.keelson.kafka.admin;

import io.keelson.broker.Lookup;
import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.Directory;
import io.keelson.kafka.protocol.InTurn;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.quorum.image.Topic;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.DeleteTopicsResponseData.DeletableTopicResult;
import org.apache.kafka.common.message.DeleteTopicsResponseData.DeletableTopicResultCollection;
import org.jspecify.annotations.Nullable;

/** One DeleteTopics request, which gives each topic's name or, from version 6, its id instead. */
final class DeleteTopics {
    /** Kafka's reply is a hash table by name, so results that have only an id take time by their square. */
    private static final int MAX_TOPICS = 10_000;

    private final Caller caller;
    private final Changes changes;
    private final Lookup lookup;
    private final ReplyRoom room = new ReplyRoom();

    private DeleteTopics(Caller caller, Lookup lookup) {
        this.caller = caller;
        this.changes = new Changes(caller);
        this.lookup = lookup;
    }

    static void handle(Caller caller, DeleteTopicsRequestData request, Consumer<DeleteTopicsResponseData> reply) {
        List<DeleteTopicState> topics = Stream.concat(
                        request.topicNames().stream().map(name -> new DeleteTopicState().setName(name)),
                        request.topics().stream())
                .toList();
        if (topics.size() > MAX_TOPICS) {
            caller.client().hangUp("It asked to delete over " + MAX_TOPICS + " topics. Name fewer at a time.");
            reply.accept(new DeleteTopicsResponseData());
            return;
        }
        Consumer<List<DeletableTopicResult>> answer = results -> reply.accept(
                new DeleteTopicsResponseData().setResponses(new DeletableTopicResultCollection(results.iterator())));
        Changes.afterSync(
                caller,
                lookup -> InTurn.map(
                        caller.broker().loop(),
                        Part.byKey(topics, topic -> topic.topicId() + (topic.name() == null ? "" : " " + topic.name())),
                        new DeleteTopics(caller, lookup)::delete,
                        answer));
    }

    private void delete(Part<DeleteTopicState> part, Consumer<DeletableTopicResult> done) {
        String name = part.value().name();
        Uuid id = part.value().topicId();
        Optional<Topic> topic = name == null
                ? caller.directory().topic(Directory.idOf(id))
                : caller.directory().topic(name);
        if ((name == null) == id.equals(Uuid.ZERO_UUID)) {
            Outcome vague = Outcome.failure(KafkaError.INVALID_REQUEST, "Give a topic's name or its id, and not both.");
            done.accept(resultOf(name, id, vague));
        } else if (part.isRepeated()) {
            done.accept(resultOf(name, id, Outcome.repeated(name == null ? id.toString() : name)));
        } else if (lookup.staleness().isPresent()) {
            done.accept(resultOf(name, id, Outcome.of(lookup.staleness().get())));
        } else if (topic.isEmpty()) {
            done.accept(resultOf(name, id, name == null ? unknown(id) : Outcome.absent(caller, name, lookup)));
        } else {
            delete(topic.get(), done);
        }
    }

    private void delete(Topic topic, Consumer<DeletableTopicResult> done) {
        DeleteTopicRequest request = DeleteTopicRequest.newBuilder()
                .setName(topic.name())
                .setId(topic.id().toProto())
                .build();
        changes.delete(
                request,
                response -> done.accept(resultOf(topic.name(), Directory.uuidOf(topic.id()), Outcome.of(response))));
    }

    private Outcome unknown(Uuid id) {
        return Outcome.failure(
                caller.directory().whyUnknown(Directory.idOf(id)),
                "No topic that this client may see has the id %s. Check it, or give the topic's name.",
                id);
    }

    private DeletableTopicResult resultOf(@Nullable String name, Uuid id, Outcome outcome) {
        return new DeletableTopicResult()
                .setName(name)
                .setTopicId(id)
                .setErrorCode(outcome.code())
                .setErrorMessage(room.messageOf(outcome));
    }
}
