package io.keelson.quorum;

import static io.keelson.model.Invariant.check;

import com.codahale.metrics.MetricRegistry;
import io.keelson.loop.Alarm;
import io.keelson.loop.Deferred;
import io.keelson.loop.Loop;
import io.keelson.model.Answer;
import io.keelson.model.CannotRunException;
import io.keelson.proto.peer.v1.ControlMessage;
import io.keelson.proto.peer.v1.ControllerCall;
import io.keelson.proto.peer.v1.NodeIdentity;
import io.keelson.proto.peer.v1.NodeLoad;
import io.keelson.proto.peer.v1.PartitionRequest;
import io.keelson.proto.peer.v1.QuorumStatus;
import io.keelson.proto.peer.v1.RaftMessage;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.BalanceRequest;
import io.keelson.proto.v1.BalanceResponse;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.proto.v1.ElectLeaderRequest;
import io.keelson.proto.v1.MoveReplicasRequest;
import io.keelson.proto.v1.UndeleteTopicRequest;
import io.keelson.quorum.controller.ActiveController;
import io.keelson.quorum.image.ImageReplay;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.mesh.Mesh;
import io.keelson.quorum.mesh.Reachability;
import io.keelson.quorum.raft.Member;
import io.keelson.quorum.raft.RaftConfig;
import io.keelson.quorum.raft.RaftEnvironment;
import io.keelson.quorum.raft.RaftListener;
import io.keelson.quorum.raft.RaftNode;
import io.keelson.quorum.session.AdminChanges;
import io.keelson.quorum.session.ControllerCalls;
import io.keelson.quorum.session.HandOver;
import io.keelson.quorum.session.HeldRequests;
import io.keelson.quorum.session.NodeSession;
import io.keelson.quorum.session.ProducerIds;
import io.keelson.quorum.session.QuorumContact;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Role;
import io.keelson.settings.Settings;
import io.keelson.wire.Endpoint;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A node's part in the metadata quorum: its Raft, its image, its session with the controller, and the controller itself
 * while it leads. Call every method but the constructor and {@link #endpoint} on the control loop. Callbacks run there
 * too, some before the call returns. What the operator must mend is thrown on the loop as {@link CannotRunException}.
 */
public final class ControlPlane {
    private static final long HEARTBEAT_MILLIS = 250;

    /** What the rest of the node hears. */
    public interface Listener {
        /**
         * The node has joined a cluster, and its data folder records none yet. Run {@code saved}, on any thread, once
         * it does so durably. The node registers only then.
         */
        void onClusterId(String id, Runnable saved);

        /** Something in the view has changed. A call's answer comes after the view that reflects it. */
        void onView(ClusterView view);
    }

    private final LocalNode node;
    private final Settings settings;
    private final Loop loop;
    private final MetricRegistry metrics;
    private final Listener listener;
    private final Mesh mesh;
    private final ImageReplay replay;
    private final RaftNode raft;
    private final QuorumContact quorum;
    private final NodeSession session;
    private final HeldRequests requests;
    private final ControllerCalls calls;
    private final AdminChanges changes;
    private final ProducerIds producerIds;
    private final HandOver handOver;
    private final ViewMetrics viewMetrics;
    private final Deferred refresh;
    private @Nullable ActiveController controller;
    private ClusterView view = ClusterView.NONE;
    private String clusterId;
    private @Nullable NodeLoad load;
    private Alarm ticker = Alarm.NONE;
    private boolean closed;

    /** Loads the Raft store, which blocks. Nothing is sent or called back before {@link #start}. */
    public ControlPlane(LocalNode node, Settings settings, QuorumEnvironment environment, Listener listener) {
        RandomGenerator random = environment.random();
        NodeIdentity identity = node.newIncarnation(random);
        RaftConfig raftConfig = node.raftConfig(settings);
        this.node = node;
        this.settings = settings;
        this.loop = environment.loop();
        this.metrics = environment.metrics();
        this.listener = listener;
        this.clusterId = node.clusterId().orElse("");
        this.refresh = new Deferred(loop, this::refresh);
        this.mesh = new Mesh(
                identity,
                node.clusterId(),
                settings.get(NodeSettings.CONTROLLER_QUORUM_VOTERS),
                loop,
                environment.dialer(),
                metrics,
                new MeshEvents());
        this.replay = new ImageReplay(this::onReplayed);
        this.raft = new RaftNode(
                raftConfig,
                new RaftEnvironment(loop, environment.disk(), random, environment.store(), this::sendRaft, metrics),
                replay,
                new RaftEvents());
        this.quorum = new QuorumContact(mesh, raftConfig.firstVoterIds());
        this.session = new NodeSession(identity, node.cleanStopEpoch(), loop, quorum);
        this.requests = new HeldRequests(loop, quorum, session);
        this.calls = new ControllerCalls(loop, quorum, random);
        this.changes = new AdminChanges(calls, random);
        this.producerIds = new ProducerIds(calls);
        this.handOver = new HandOver(node.id(), loop, quorum, session, raft);
        this.viewMetrics = new ViewMetrics(node.id(), metrics);
    }

    /** What the peer listener must serve. */
    public Endpoint<?, ?> endpoint() {
        return mesh.endpoint();
    }

    public void start() {
        mesh.start();
        raft.start();
        ticker = loop.repeat(HEARTBEAT_MILLIS, this::tick);
        refresh.request();
    }

    /** Passes replicas' requests to the controller. They may be dropped: repeat them until the image settles them. */
    public void request(List<PartitionRequest> partitionRequests) {
        requests.add(partitionRequests);
    }

    /**
     * Replies once this node's image reflects the change. Like the other changes, it fails with NO_QUORUM if it
     * certainly had no effect for want of a controller, and with OUTCOME_UNKNOWN if it may have.
     */
    public void createTopic(CreateTopicRequest request, Consumer<ChangeResponse> reply) {
        changes.create(request, reply);
    }

    public void alterTopic(AlterTopicRequest request, Consumer<ChangeResponse> reply) {
        changes.alter(request, reply);
    }

    public void deleteTopic(DeleteTopicRequest request, Consumer<ChangeResponse> reply) {
        changes.delete(request, reply);
    }

    public void undeleteTopic(UndeleteTopicRequest request, Consumer<ChangeResponse> reply) {
        changes.undelete(request, reply);
    }

    public void electLeader(ElectLeaderRequest request, Consumer<ChangeResponse> reply) {
        changes.electLeader(request, reply);
    }

    /** Takes a change of users, ACLs or quotas. */
    public void alterSecurity(ControllerCall call, Consumer<ChangeResponse> reply) {
        changes.alterSecurity(call.toBuilder(), reply);
    }

    public void moveReplicas(MoveReplicasRequest request, Consumer<ChangeResponse> reply) {
        changes.moveReplicas(request, reply);
    }

    /** Takes a change of a node, of the quorum, or of the cluster's settings or format. */
    public void operate(ControllerCall call, Consumer<ChangeResponse> reply) {
        changes.operate(call.toBuilder(), reply);
    }

    public void balance(BalanceRequest request, Consumer<BalanceResponse> reply) {
        calls.balance(request, reply);
    }

    /** Tells the controller, and each later one until there is a newer report. */
    public void report(NodeLoad latest) {
        load = latest;
        sendLoad();
        load = latest.toBuilder().clearWantedBytes().build(); // It may have its space by the time of a repeat.
    }

    /** Replies with an image that has every change acknowledged, by any node, before this call. */
    public void sync(Consumer<Answer<MetadataImage>> reply) {
        calls.sync(reply);
    }

    /** Replies with the figures of Raft's leader. */
    public void describeQuorum(Consumer<Answer<QuorumStatus>> reply) {
        calls.describeQuorum(reply);
    }

    /** Replies with an id that no other call, on any node, ever gets. */
    public void newProducerId(Consumer<Answer<Long>> reply) {
        producerIds.next(reply);
    }

    /** Gives up every leadership before a clean stop, and runs {@code done} within five seconds. Call it once. */
    public void handOver(Runnable done) {
        handOver.begin(done);
        refresh.request();
    }

    /** Stops at once, and refuses the calls that are pending. */
    public void close() {
        closed = true;
        ticker.cancel();
        closeController();
        raft.close();
        mesh.close();
        calls.close();
        handOver.finish();
    }

    private void tick() {
        session.speak();
        requests.expire();
        refresh();
    }

    /** Runs once after a burst of events, so a node that is catching up publishes few images. */
    private void refresh() {
        if (closed) {
            return;
        }
        MetadataImage image = replay.image();
        image.nodes().values().forEach(each -> mesh.introduce(each.id(), each.peerAddress()));
        image.cluster().removedNodes().keySet().forEach(mesh::forget);
        session.onImage(image);
        List<Integer> reachable = mesh.nodeIds().stream()
                .filter(id -> mesh.reachability(id) == Reachability.UP)
                .toList();
        ClusterView next = new ClusterView(
                clusterId,
                image,
                session.epoch(),
                quorum.controller(),
                session.leaseUntilMillis(),
                quorum.voters(),
                reachable);
        if (!next.equals(view)) {
            view = next;
            viewMetrics.onView(next);
            listener.onView(next);
        }
        if (node.roles().contains(Role.STORAGE)
                && next.nodeEpoch().isPresent()
                && next.controllerId().isPresent()) {
            producerIds.restock();
        }
        calls.poll(image);
        handOver.poll(image);
    }

    private void onReplayed() {
        if (controller != null) {
            controller.onImage(replay.image());
        }
        refresh.request();
    }

    /** There is a new controller or a new link to it, so what was sent before may be lost. */
    private void repeatAll() {
        session.speak();
        requests.resend(replay.image());
        calls.resend();
        sendLoad();
    }

    private void sendLoad() {
        if (load != null && quorum.leader().isPresent()) {
            mesh.send(
                    quorum.leader().getAsInt(),
                    ControlMessage.newBuilder().setLoad(load).build());
        }
    }

    private void sendRaft(int nodeId, RaftMessage message) {
        mesh.send(nodeId, ControlMessage.newBuilder().setRaft(message).build());
    }

    private void closeController() {
        if (controller != null) {
            controller.close();
            controller = null;
        }
    }

    private final class MeshEvents implements Mesh.Listener {
        @Override
        public void onMessage(int fromNodeId, ControlMessage message) {
            switch (message.getKindCase()) {
                case RAFT -> raft.onMessage(fromNodeId, message.getRaft());
                case CONTROLLER_ACTIVE -> repeatAll();
                case REPLY -> calls.onReply(message.getReply());
                case LEASE -> {
                    session.onLease(message.getLease());
                    refresh.request();
                }
                default -> {
                    if (controller != null) {
                        controller.onMessage(fromNodeId, message);
                    }
                }
            }
        }

        @Override
        public void onConnected(int nodeId) {
            raft.onPeerConnected(nodeId);
            if (quorum.leader().equals(OptionalInt.of(nodeId))) {
                repeatAll();
            }
        }

        @Override
        public void onReachability(int nodeId, Reachability reachability) {
            if (reachability == Reachability.REFUSED) {
                raft.onPeerDead(nodeId);
                if (controller != null) {
                    controller.onRefused(nodeId);
                }
            }
            refresh.request();
        }
    }

    private final class RaftEvents implements RaftListener {
        @Override
        public void onClusterId(String id) {
            clusterId = id;
            mesh.joinCluster(id);
            refresh.request();
            if (node.clusterId().isPresent()) {
                check(node.clusterId().get().equals(id), "Raft joins only the data folder's cluster", id);
                session.allowRegistration();
            } else {
                listener.onClusterId(id, () -> loop.execute(session::allowRegistration));
            }
        }

        @Override
        public void onLeaderChanged(OptionalInt leaderId, long term) {
            quorum.setLeader(leaderId);
            repeatAll();
            refresh.request();
        }

        @Override
        public void onActivated(long term) {
            MetadataImage image = replay.image();
            image.nodes().values().forEach(each -> mesh.introduce(each.id(), each.peerAddress()));
            controller = new ActiveController(image, settings, loop, raft, mesh, metrics);
            controller.start();
        }

        @Override
        public void onDeactivated() {
            closeController();
        }

        @Override
        public void onVotersChanged(List<Member> voters) {
            quorum.setVoters(voters.stream().map(Member::nodeId).toList());
            mesh.onVoters(quorum.voters());
            refresh.request();
        }
    }
}
