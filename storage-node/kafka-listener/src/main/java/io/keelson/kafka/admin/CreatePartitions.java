package io.keelson.kafka.admin;

import io.keelson.broker.Lookup;
import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.InTurn;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.UserText;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.ReplicaList;
import io.keelson.quorum.image.Topic;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsTopic;
import org.apache.kafka.common.message.CreatePartitionsResponseData;
import org.apache.kafka.common.message.CreatePartitionsResponseData.CreatePartitionsTopicResult;

/** One CreatePartitions request. */
final class CreatePartitions {
    private final Caller caller;
    private final Changes changes;
    private final boolean isDryRun;
    private final Lookup lookup;
    private final ReplyRoom room = new ReplyRoom();

    private CreatePartitions(Caller caller, boolean isDryRun, Lookup lookup) {
        this.caller = caller;
        this.changes = new Changes(caller);
        this.isDryRun = isDryRun;
        this.lookup = lookup;
    }

    static void handle(
            Caller caller, CreatePartitionsRequestData request, Consumer<CreatePartitionsResponseData> reply) {
        Consumer<List<CreatePartitionsTopicResult>> answer =
                results -> reply.accept(new CreatePartitionsResponseData().setResults(results));
        Changes.afterSync(
                caller,
                lookup -> InTurn.map(
                        caller.broker().loop(),
                        Part.byKey(request.topics(), CreatePartitionsTopic::name),
                        new CreatePartitions(caller, request.validateOnly(), lookup)::grow,
                        answer));
    }

    private void grow(Part<CreatePartitionsTopic> part, Consumer<CreatePartitionsTopicResult> done) {
        CreatePartitionsTopic asked = part.value();
        Consumer<Outcome> finish = outcome -> done.accept(new CreatePartitionsTopicResult()
                .setName(asked.name())
                .setErrorCode(outcome.code())
                .setErrorMessage(room.messageOf(outcome)));
        Optional<Outcome> fault = part.isRepeated() ? Optional.of(Outcome.repeated(asked.name())) : faultIn(asked);
        if (fault.isPresent()) {
            finish.accept(fault.get());
            return;
        }
        AlterTopicRequest.Builder request = AlterTopicRequest.newBuilder()
                .setName(asked.name())
                .setPartitions(asked.count())
                .setDryRun(isDryRun);
        if (asked.assignments() != null) {
            asked.assignments()
                    .forEach(each ->
                            request.addPlacement(ReplicaList.newBuilder().addAllNodes(each.brokerIds())));
        }
        changes.alter(request.build(), response -> finish.accept(Outcome.of(response)));
    }

    private Optional<Outcome> faultIn(CreatePartitionsTopic asked) {
        Optional<Topic> topic = caller.directory().topic(asked.name());
        if (lookup.staleness().isPresent()) {
            return lookup.staleness().map(Outcome::of);
        }
        if (topic.isEmpty()) {
            return Optional.of(Outcome.absent(caller, asked.name(), lookup));
        }
        // The controller takes this for a repeat, where Kafka's clients expect an error.
        if (topic.get().partitions().size() == asked.count()) {
            return Optional.of(Outcome.failure(
                    KafkaError.INVALID_PARTITIONS,
                    "Topic %s already has %d partitions. Give a higher number.",
                    UserText.quote(asked.name()),
                    asked.count()));
        }
        if (asked.assignments() != null && asked.assignments().isEmpty()) {
            return Optional.of(Outcome.failure(
                    KafkaError.INVALID_REPLICA_ASSIGNMENT,
                    "The assignment is empty. Give the replicas of each new partition, or no assignment."));
        }
        return Optional.empty();
    }
}
