package io.keelson.broker;

import io.keelson.coordinator.journal.CoordinatorHost;
import io.keelson.coordinator.journal.Replies;
import io.keelson.coordinator.journal.Topics;
import io.keelson.loop.Loop;
import io.keelson.model.Address;
import io.keelson.model.Answer;
import io.keelson.model.Limits;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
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
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * Takes one data loop's calls to the leaders of partitions, wherever they are, and so serves as the node for that
 * loop's coordinators. A call to a leader that is then replaced ends at once. Owned by that loop.
 */
final class LeaderRouter implements CoordinatorHost {
    /** Beyond any wait that the call asks for. */
    private static final long TIMEOUT_MILLIS = 5000;

    /** A write may have to wait until a slow follower has left the ISR. */
    private static final long APPEND_TIMEOUT_MILLIS = 40_000;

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
                    image.topicsByName().values().stream()
                            .map(topic -> new Topics.Shape(
                                    topic.id(), topic.name(), topic.partitions().size()))
                            .toList(),
                    image.trashIds(),
                    image.deletedTopics(),
                    image.security().permissions());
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
        route(call, this::answerHere, (cause, mayHaveArrived) -> Replies.unavailable(cause), done);
    }

    /** Takes any call to its leader, which is {@code here} if this node leads. */
    void route(
            LeaderCall call,
            BiConsumer<LeaderCall, Consumer<LeaderReply>> here,
            Obstacle obstacle,
            Consumer<LeaderReply> done) {
        PartitionId partition = PartitionId.from(call.getPartition());
        PartitionState state =
                image.partition(partition).filter(PartitionState::hasLeader).orElse(null);
        if (state == null) {
            loop.execute(
                    () -> done.accept(Replies.refusing(obstacle.explain(sentence(partition, "has no leader"), false))));
        } else if (state.leader() == nodeId) {
            here.accept(call, done);
        } else {
            new Forwarded(partition, state, obstacle, done)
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

    private String sentence(PartitionId partition, String cause) {
        return "%s %s. `keelson cluster health` says more.".formatted(topics().nameOf(partition), cause);
    }

    private static long timeoutMillisOf(LeaderCall call) {
        int waitMillis =
                Math.max(call.getHeartbeat().getMaxWaitMillis(), call.getRead().getMaxWaitMillis());
        return call.hasAppend()
                ? APPEND_TIMEOUT_MILLIS
                : TIMEOUT_MILLIS + Math.max(0, Math.min(waitMillis, Limits.MAX_HEARTBEAT_WAIT_MILLIS));
    }

    /** Words the failure of a call that no leader has answered. */
    interface Obstacle {
        Refusal explain(String cause, boolean mayHaveArrived);
    }

    /** A call that is with another node. */
    private final class Forwarded {
        private final PartitionId partition;
        private final PartitionState state;
        private final Obstacle obstacle;
        private final Consumer<LeaderReply> done;
        private final Call<LeaderReply> call = new Call<>(this::finish, this::onFailure);

        Forwarded(PartitionId partition, PartitionState state, Obstacle obstacle, Consumer<LeaderReply> done) {
            this.partition = partition;
            this.state = state;
            this.obstacle = obstacle;
            this.done = done;
        }

        void start(LeaderCall request) {

            Address leader = image.node(state.leader()).orElseThrow().peerAddress();
            forwarded.add(this);
            call.start(loop, dialer, leader, Route.ASK_LEADER, request, timeoutMillisOf(request));
        }

        void checkLeader() {
            if (image.partition(partition)
                    .filter(now -> now.leaderEpoch() == state.leaderEpoch())
                    .isEmpty()) {
                call.cancel();
                fail("is changing leaders", true);
            }
        }

        private void onFailure(Closure closure) {
            fail("is led by node " + state.leader() + ", which does not answer", closure.mayHaveArrived());
        }

        private void fail(String cause, boolean mayHaveArrived) {
            finish(Replies.refusing(obstacle.explain(sentence(partition, cause), mayHaveArrived)));
        }

        private void finish(LeaderReply reply) {
            forwarded.remove(this);
            done.accept(reply);
        }
    }
}
