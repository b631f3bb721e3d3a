package io.keelson.kafka.admin;

import io.keelson.broker.Lookup;
import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.InTurn;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.PartitionId;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.ElectLeaderRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.image.Topic;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.message.ElectLeadersRequestData;
import org.apache.kafka.common.message.ElectLeadersRequestData.TopicPartitions;
import org.apache.kafka.common.message.ElectLeadersResponseData;
import org.apache.kafka.common.message.ElectLeadersResponseData.PartitionResult;
import org.apache.kafka.common.message.ElectLeadersResponseData.ReplicaElectionResult;

/**
 * One ElectLeaders request. The controller decides each topic's elections together, and the metadata before and after
 * tells what became of each partition.
 */
final class ElectLeaders {
    private static final byte PREFERRED = 0;
    private static final byte UNCLEAN = 1;
    private static final Outcome NO_SUCH_TYPE = new Outcome(
            KafkaError.INVALID_REQUEST, "There is no such type of election. Give 0 for preferred, or 1 for unclean.");
    private static final Outcome NOT_NEEDED =
            new Outcome(KafkaError.ELECTION_NOT_NEEDED, "The partition already has such a leader.");

    private final Caller caller;
    private final Changes changes;
    private final boolean isPreferred;
    private final Lookup lookup;
    /** Why no election of this request can be held. */
    private final Optional<Outcome> obstacle;

    private final ReplyRoom room = new ReplyRoom();

    private ElectLeaders(Caller caller, byte type, Lookup lookup) {
        this.caller = caller;
        this.changes = new Changes(caller);
        this.isPreferred = type == PREFERRED;
        this.lookup = lookup;
        this.obstacle = isPreferred || type == UNCLEAN
                ? caller.broker()
                        .cluster()
                        .objectionToElections()
                        .or(lookup::staleness)
                        .map(Outcome::of)
                : Optional.of(NO_SUCH_TYPE);
    }

    static void handle(Caller caller, ElectLeadersRequestData request, Consumer<ElectLeadersResponseData> reply) {
        Changes.afterSync(
                caller, lookup -> new ElectLeaders(caller, request.electionType(), lookup).electAll(request, reply));
    }

    private void electAll(ElectLeadersRequestData request, Consumer<ElectLeadersResponseData> reply) {
        ElectLeadersResponseData response = new ElectLeadersResponseData();
        if (caller.version() > 0) {
            response.setErrorCode(obstacle.orElse(Outcome.SUCCESS).code());
        }
        InTurn.<TopicPartitions, ReplicaElectionResult>map(
                caller.broker().loop(),
                request.topicPartitions() == null ? allThatNeedOne() : request.topicPartitions(),
                this::elect,
                results -> reply.accept(response.setReplicaElectionResults(results)));
    }

    private List<TopicPartitions> allThatNeedOne() {
        return caller.directory().topics().all().stream()
                .map(topic -> new TopicPartitions()
                        .setTopic(topic.name())
                        .setPartitions(needy(
                                topic,
                                IntStream.range(0, topic.partitions().size()).boxed())))
                .toList();
    }

    private void elect(TopicPartitions asked, Consumer<ReplicaElectionResult> done) {
        Optional<Topic> found = caller.directory().topic(asked.topic());
        if (obstacle.isPresent() || found.isEmpty()) {
            Outcome outcome = obstacle.orElseGet(() -> Outcome.absent(caller, asked.topic(), lookup));
            done.accept(resultOf(asked, index -> outcome));
            return;
        }
        Topic topic = found.get();
        List<Integer> needy = needy(topic, asked.partitions().stream());
        if (needy.isEmpty()) {
            done.accept(resultOf(asked, index -> outcomeOf(topic, index, ChangeResponse.getDefaultInstance())));
            return;
        }
        ElectLeaderRequest request = ElectLeaderRequest.newBuilder()
                .setTopic(topic.name())
                .addAllPartitions(needy)
                .setPreferred(isPreferred)
                .build();
        changes.elect(request, response -> done.accept(resultOf(asked, index -> outcomeOf(topic, index, response))));
    }

    private List<Integer> needy(Topic topic, Stream<Integer> partitions) {
        return partitions
                .distinct()
                .filter(index ->
                        topic.partition(index).filter(this::needsElection).isPresent())
                .toList();
    }

    private Outcome outcomeOf(Topic before, int index, ChangeResponse response) {
        Optional<PartitionState> old = before.partition(index);
        MetadataImage image = caller.directory().view().image();
        Optional<PartitionState> now = image.partition(new PartitionId(before.id(), index));
        if (old.isEmpty() || now.isEmpty()) {
            return Outcome.noSuchPartition(before);
        }
        if (!needsElection(old.get())) {
            return NOT_NEEDED;
        }
        if (!needsElection(now.get())) {
            return Outcome.SUCCESS;
        }
        if (response.hasFailure() && response.getFailure().getCode() != ErrorCode.UNAVAILABLE) {
            return Outcome.of(response);
        }
        if (image.offset() < response.getMetadataOffset()) {
            return new Outcome(KafkaError.REQUEST_TIMED_OUT, "This node has yet to hear who was elected. Try again.");
        }
        return isPreferred
                ? new Outcome(
                        KafkaError.PREFERRED_LEADER_NOT_AVAILABLE,
                        "The first replica is not in sync. Start its node, or try again shortly.")
                : new Outcome(
                        KafkaError.ELIGIBLE_LEADERS_NOT_AVAILABLE,
                        "The replicas are down or have not reported their logs. Start one, or try again shortly.");
    }

    private boolean needsElection(PartitionState state) {
        return state.needsElection(isPreferred);
    }

    private ReplicaElectionResult resultOf(TopicPartitions asked, IntFunction<Outcome> outcomes) {
        ReplicaElectionResult result = new ReplicaElectionResult().setTopic(asked.topic());
        for (int index : asked.partitions()) {
            Outcome outcome = outcomes.apply(index);
            result.partitionResult()
                    .add(new PartitionResult()
                            .setPartitionId(index)
                            .setErrorCode(outcome.code())
                            .setErrorMessage(room.messageOf(outcome)));
        }
        return result;
    }
}
