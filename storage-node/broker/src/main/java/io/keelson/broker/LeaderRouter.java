package io.keelson.broker;

import io.keelson.coordinator.journal.CoordinatorHost;
import io.keelson.coordinator.journal.Replies;
import io.keelson.coordinator.journal.Topics;
import io.keelson.loop.Loop;
import io.keelson.model.Address;
import io.keelson.model.Answer;
import io.keelson.model.Limits;
import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.quorum.ControlPlane;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.PartitionState;
import io.keelson.wire.Call;
import io.keelson.wire.Closure;
import io.keelson.wire.Dialer;
import io.keelson.wire.Route;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Takes one data loop's calls to the leaders of partitions, wherever they are, and so serves as the node for that
 * loop's coordinators. A call to a leader that is then replaced ends at once. Owned by that loop.
 */
final class LeaderRouter implements CoordinatorHost {
    /** Beyond any wait that the call asks for. */
    private static final long TIMEOUT_MILLIS = 5000;

    private final int nodeId;
    private final Loop loop;
    private final Dialer dialer;
    private final Shards shards;
    private final ControlCalls control;
    private final Set<Forwarded> forwarded = new LinkedHashSet<>();
    private MetadataImage image = MetadataImage.EMPTY;
    private Topics topics = Topics.NONE;
    private boolean areTopicsStale;

    LeaderRouter(int nodeId, NodeEnvironment.Lane lane, Shards shards, ControlCalls control) {
        this.nodeId = nodeId;
        this.loop = lane.loop();
        this.dialer = lane.dialer();
        this.shards = shards;
        this.control = control;
    }

    @Override
    public int nodeId() {
        return nodeId;
    }

    @Override
    public Topics topics() {
        if (areTopicsStale) {
            areTopicsStale = false;
            Topics latest = new Topics(
                    image.topicsById().values().stream()
                            .map(topic -> new Topics.Shape(
                                    topic.id(), topic.name(), topic.partitions().size()))
                            .toList(),
                    image.deletedTopics());
            topics = latest.isSameAs(topics) ? topics : latest;
        }
        return topics;
    }

    @Override
    public void newProducerId(Consumer<Answer<Long>> done) {
        control.ask(loop, ControlPlane::newProducerId, done);
    }

    @Override
    public void ask(LeaderCall call, Consumer<LeaderReply> done) {
        PartitionId partition = PartitionId.from(call.getPartition());
        PartitionState state =
                image.partition(partition).filter(PartitionState::hasLeader).orElse(null);
        if (state == null) {
            loop.execute(() -> done.accept(unavailable(partition, "has no leader")));
        } else if (state.leader() == nodeId) {
            answerHere(call, done);
        } else {
            new Forwarded(partition, state, done)
                    .start(call.toBuilder().setSenderId(nodeId).build());
        }
    }

    /** Never forwards, so a call cannot go round in circles between nodes that disagree. */
    void answerHere(LeaderCall call, Consumer<LeaderReply> done) {
        shards.onOwner(
                PartitionId.from(call.getPartition()),
                shard -> shard.coordinators().answer(call, reply -> loop.execute(() -> done.accept(reply))));
    }

    void onImage(MetadataImage next) {
        image = next;
        areTopicsStale = true;
        List.copyOf(forwarded).forEach(Forwarded::checkLeader);
    }

    private LeaderReply unavailable(PartitionId partition, String cause) {
        return Replies.refusing(Replies.unavailable(
                "%s %s. `keelson cluster health` says more.".formatted(topics().nameOf(partition), cause)));
    }

    /** A call that is with another node. */
    private final class Forwarded {
        private final PartitionId partition;
        private final PartitionState state;
        private final Consumer<LeaderReply> done;
        private final Call<LeaderReply> call = new Call<>(this::finish, this::onFailure);

        Forwarded(PartitionId partition, PartitionState state, Consumer<LeaderReply> done) {
            this.partition = partition;
            this.state = state;
            this.done = done;
        }

        void start(LeaderCall request) {
            long waitMillis = Math.min(request.getHeartbeat().getMaxWaitMillis(), Limits.MAX_HEARTBEAT_WAIT_MILLIS);
            Address leader = image.node(state.leader()).orElseThrow().peerAddress();
            forwarded.add(this);
            call.start(loop, dialer, leader, Route.ASK_LEADER, request, Math.max(0, waitMillis) + TIMEOUT_MILLIS);
        }

        void checkLeader() {
            if (image.partition(partition)
                    .filter(now -> now.leaderEpoch() == state.leaderEpoch())
                    .isEmpty()) {
                call.cancel();
                finish(unavailable(partition, "is changing leaders"));
            }
        }

        private void onFailure(Closure closure) {
            finish(unavailable(partition, "is led by node " + state.leader() + ", which does not answer"));
        }

        private void finish(LeaderReply reply) {
            forwarded.remove(this);
            done.accept(reply);
        }
    }
}
