package io.keelson.kafka.records;

import io.keelson.kafka.protocol.Directory;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.image.Topic;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * A partition that a request names, as this node sees it.
 *
 * @param objection why the request is not for this node, or NONE
 */
record Target(PartitionId partition, KafkaError objection) {
    static final int ANY_EPOCH = -1;

    private static final PartitionId NOWHERE = new PartitionId(new TopicId(0, 0), 0);

    /** Where a client that is turned away should go. */
    record Hint(Directory.Endpoint leader, int leaderEpoch) {}

    static Target named(Directory directory, String topic, int index, int leaderEpoch) {
        return of(directory, directory.topic(topic), index, leaderEpoch, () -> directory.whyUnknown(topic));
    }

    static Target withId(Directory directory, TopicId topic, int index, int leaderEpoch) {
        return of(directory, directory.topic(topic), index, leaderEpoch, () -> directory.whyUnknown(topic));
    }

    boolean isHere() {
        return objection == KafkaError.NONE;
    }

    /** Present if the error sends the client elsewhere, and this node knows where. */
    Optional<Hint> hint(Directory directory, KafkaError error) {
        boolean isStale = error == KafkaError.FENCED_LEADER_EPOCH;
        return directory
                .view()
                .image()
                .partition(partition)
                .filter(state ->
                        isStale || (error == KafkaError.NOT_LEADER_OR_FOLLOWER && state.leader() != directory.nodeId()))
                .flatMap(
                        state -> directory.broker(state.leader()).map(leader -> new Hint(leader, state.leaderEpoch())));
    }

    private static Target of(
            Directory directory, Optional<Topic> topic, int index, int leaderEpoch, Supplier<KafkaError> ifNoTopic) {
        if (!directory.isCurrent()) {
            return new Target(NOWHERE, KafkaError.NOT_LEADER_OR_FOLLOWER);
        }
        return topic.map(known -> new Target(
                        new PartitionId(known.id(), index),
                        known.partition(index)
                                .map(state -> objectionTo(state, directory.nodeId(), leaderEpoch))
                                .orElse(KafkaError.UNKNOWN_TOPIC_OR_PARTITION)))
                .orElseGet(() -> new Target(NOWHERE, ifNoTopic.get()));
    }

    private static KafkaError objectionTo(PartitionState state, int nodeId, int leaderEpoch) {
        if (leaderEpoch != ANY_EPOCH
                && leaderEpoch != state.leaderEpoch()
                && state.replicas().contains(nodeId)) {
            return leaderEpoch < state.leaderEpoch() ? KafkaError.FENCED_LEADER_EPOCH : KafkaError.UNKNOWN_LEADER_EPOCH;
        }
        return state.leader() == nodeId ? KafkaError.NONE : KafkaError.NOT_LEADER_OR_FOLLOWER;
    }
}
