package io.keelson.kafka.admin;

import io.keelson.broker.Lookup;
import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.InTurn;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.proto.v1.MoveReplicasRequest;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.image.Topic;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData.ReassignablePartition;
import org.apache.kafka.common.message.AlterPartitionReassignmentsRequestData.ReassignableTopic;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData.ReassignablePartitionResponse;
import org.apache.kafka.common.message.AlterPartitionReassignmentsResponseData.ReassignableTopicResponse;

/**
 * One AlterPartitionReassignments request. The controller takes a topic's moves together or not at all, and Kafka
 * judges each by itself. So when a topic's are refused, they are tried again one by one.
 */
final class Reassignments {
    private final Caller caller;
    private final Changes changes;
    private final Lookup lookup;
    private final boolean mayChangeFactor;
    private final ReplyRoom room = new ReplyRoom();

    private Reassignments(Caller caller, Lookup lookup, boolean mayChangeFactor) {
        this.caller = caller;
        this.changes = new Changes(caller);
        this.lookup = lookup;
        this.mayChangeFactor = mayChangeFactor;
    }

    static void handle(
            Caller caller,
            AlterPartitionReassignmentsRequestData request,
            Consumer<AlterPartitionReassignmentsResponseData> reply) {
        AlterPartitionReassignmentsResponseData response = new AlterPartitionReassignmentsResponseData()
                .setErrorMessage(null)
                .setAllowReplicationFactorChange(request.allowReplicationFactorChange());
        Changes.afterSync(
                caller,
                lookup -> caller.broker()
                        .operator()
                        .objectionToChanges()
                        .or(lookup::staleness)
                        .ifPresentOrElse(
                                refusal -> reply.accept(response.setErrorCode(
                                                Outcome.of(refusal).code())
                                        .setErrorMessage(refusal.message())),
                                () -> InTurn.<ReassignableTopic, ReassignableTopicResponse>map(
                                        caller.broker().loop(),
                                        request.topics(),
                                        new Reassignments(caller, lookup, request.allowReplicationFactorChange())::move,
                                        results -> reply.accept(response.setResponses(results)))));
    }

    private void move(ReassignableTopic asked, Consumer<ReassignableTopicResponse> done) {
        Consumer<List<ReassignablePartitionResponse>> finish = results -> done.accept(
                new ReassignableTopicResponse().setName(asked.name()).setPartitions(results));
        Runnable oneByOne = () -> InTurn.<ReassignablePartition, ReassignablePartitionResponse>map(
                caller.broker().loop(),
                asked.partitions(),
                (partition, next) ->
                        send(asked.name(), List.of(partition), outcome -> next.accept(resultOf(partition, outcome))),
                finish);
        send(asked.name(), asked.partitions(), outcome -> {
            if (outcome.isSuccess()
                    || outcome.error() == KafkaError.REQUEST_TIMED_OUT
                    || asked.partitions().size() == 1) {
                finish.accept(asked.partitions().stream()
                        .map(partition -> resultOf(partition, outcome))
                        .toList());
            } else {
                oneByOne.run();
            }
        });
    }

    private void send(String name, List<ReassignablePartition> partitions, Consumer<Outcome> done) {
        Optional<Outcome> fault = caller.directory()
                .topic(name)
                .map(topic -> partitions.stream()
                        .flatMap(partition -> faultIn(topic, partition).stream())
                        .findFirst())
                .orElseGet(() -> Optional.of(Outcome.absent(caller, name, lookup)));
        if (fault.isPresent()) {
            done.accept(fault.get());
            return;
        }
        MoveReplicasRequest.Builder request = MoveReplicasRequest.newBuilder().setTopic(name);
        partitions.forEach(partition -> request.addPartitionsBuilder()
                .setPartition(partition.partitionIndex())
                .addAllNodes(Objects.requireNonNullElse(partition.replicas(), List.of())));
        changes.move(request.build(), response -> done.accept(Outcome.of(response)));
    }

    private Optional<Outcome> faultIn(Topic topic, ReassignablePartition asked) {
        Optional<PartitionState> state = topic.partition(asked.partitionIndex());
        List<Integer> target = asked.replicas();
        if (state.isEmpty()) {
            return Optional.of(Outcome.noSuchPartition(topic));
        }
        if (target == null) {
            return state.get().move().isPresent()
                    ? Optional.empty()
                    : Optional.of(new Outcome(KafkaError.NO_REASSIGNMENT_IN_PROGRESS, "The partition is not moving."));
        }
        if (target.isEmpty()) {
            return Optional.of(new Outcome(
                    KafkaError.INVALID_REPLICA_ASSIGNMENT, "A partition cannot move to no node. Name one or more."));
        }
        int factor = state.get().target().size();
        return mayChangeFactor || target.size() == factor
                ? Optional.empty()
                : Optional.of(Outcome.failure(
                        KafkaError.INVALID_REPLICATION_FACTOR,
                        "The partition has %d replicas. Name as many, or allow the factor to change.",
                        factor));
    }

    private ReassignablePartitionResponse resultOf(ReassignablePartition asked, Outcome outcome) {
        return new ReassignablePartitionResponse()
                .setPartitionIndex(asked.partitionIndex())
                .setErrorCode(outcome.code())
                .setErrorMessage(room.messageOf(outcome));
    }
}
