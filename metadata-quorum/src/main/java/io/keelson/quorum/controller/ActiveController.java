package io.keelson.quorum.controller;

import static io.keelson.model.Invariant.check;
import static java.util.Objects.requireNonNull;

import com.codahale.metrics.MetricRegistry;
import io.keelson.loop.Alarm;
import io.keelson.loop.AwakeClock;
import io.keelson.loop.Deferred;
import io.keelson.loop.Loop;
import io.keelson.proto.peer.v1.ControlMessage;
import io.keelson.proto.peer.v1.ControllerActive;
import io.keelson.proto.peer.v1.ControllerCall;
import io.keelson.proto.peer.v1.ControllerReply;
import io.keelson.proto.peer.v1.NodeHeartbeat;
import io.keelson.proto.peer.v1.NodeLease;
import io.keelson.quorum.image.MetadataFormat;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.mesh.Mesh;
import io.keelson.quorum.mesh.Reachability;
import io.keelson.quorum.raft.RaftNode;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Runs a {@link Controller} for as long as this node is Raft's active leader, on the control loop. One decision is in
 * flight at a time, and nothing is answered before a majority has stood behind it.
 */
public final class ActiveController {

    private record InFlight(long index, Proposal proposal, Runnable answer) {}

    private final Loop loop;
    private final RaftNode raft;
    private final Mesh mesh;
    private final Controller controller;
    private final QuorumChanges quorum;
    private final long sessionTimeoutMillis;
    private final CallQueue calls = new CallQueue(this::reply);
    private final SortedMap<Integer, NodeHeartbeat> unanswered = new TreeMap<>();
    private final Deferred step;
    private MetadataImage image;
    private @Nullable InFlight inFlight;
    private Alarm wakeUp = Alarm.NONE;
    private boolean closed;

    /** The image must hold all that earlier leaders committed. */
    public ActiveController(
            MetadataImage image, Settings settings, Loop loop, RaftNode raft, Mesh mesh, MetricRegistry metrics) {
        this.image = image;
        this.loop = loop;
        this.raft = raft;
        this.mesh = mesh;
        this.quorum = new QuorumChanges(raft);
        this.controller =
                new Controller(image, settings, new AwakeClock(loop)::nowMillis, loop::wallClockMillis, metrics);
        this.sessionTimeoutMillis = settings.get(NodeSettings.BROKER_SESSION_TIMEOUT_MS);
        this.step = new Deferred(loop, this::step);
    }

    /** Takes over what the mesh already knows, and asks every node to speak. */
    public void start() {
        ControlMessage announcement = ControlMessage.newBuilder()
                .setControllerActive(ControllerActive.getDefaultInstance())
                .build();
        for (int nodeId : mesh.nodeIds()) {
            controller.onEarlierSilence(nodeId, mesh.silentMillis(nodeId));
            if (mesh.reachability(nodeId) == Reachability.REFUSED) {
                controller.onRefused(nodeId);
            }
            mesh.send(nodeId, announcement);
        }
        step.request();
    }

    /** Takes the messages that are meant for a controller, and ignores any other. */
    public void onMessage(int nodeId, ControlMessage message) {
        switch (message.getKindCase()) {
            case REGISTER -> controller.onRegister(image, message.getRegister());
            case HEARTBEAT -> {
                controller.onHeartbeat(image, nodeId, message.getHeartbeat());
                unanswered.put(nodeId, message.getHeartbeat());
            }
            case PARTITION_REQUESTS -> controller.onPartitionRequests(image, nodeId, message.getPartitionRequests());
            case LOAD -> controller.onLoad(image, nodeId, message.getLoad());
            case CALL -> onCall(nodeId, message.getCall());
            default -> {
                return;
            }
        }
        step.request();
    }

    public void onRefused(int nodeId) {
        controller.onRefused(nodeId);
        step.request();
    }

    /** Takes each image as it is committed. */
    public void onImage(MetadataImage committed) {
        image = committed;
        InFlight done = inFlight;
        check(done != null && done.index() == image.offset(), "only this controller's entry commits", image.offset());
        inFlight = null;
        requireNonNull(done).answer().run();
        step.request();
    }

    public void close() {
        closed = true;
        wakeUp.cancel();
    }

    private void onCall(int nodeId, ControllerCall call) {
        ControllerReply.Builder answer = ControllerReply.newBuilder().setCallId(call.getId());
        switch (call.getKindCase()) {
            case READ_OFFSET -> onceConfirmed(() -> reply(nodeId, withOffset(answer.build())));
            case DESCRIBE_QUORUM ->
                onceConfirmed(() -> raft.describe()
                        .ifPresent(
                                status -> reply(nodeId, answer.setQuorum(status).build())));
            case CHANGE_QUORUM ->
                quorum.request(image, call.getChangeQuorum())
                        .ifPresent(response -> onceConfirmed(() -> reply(
                                nodeId, withOffset(answer.setResponse(response).build()))));
            default -> calls.add(nodeId, call);
        }
    }

    private void step() {
        // Raft says that it has begun to hand over only at the end of its own step.
        if (closed || !raft.isActiveLeader()) {
            return;
        }
        if (inFlight == null) {
            decide();
        }
        grantLeases();
        if (inFlight == null) {
            quorum.relieve(image);
        }
        wakeUp.cancel();
        wakeUp =
                loop.schedule(controller.isGathering() ? Controller.GATHER_MILLIS : Controller.TICK_MILLIS, this::step);
    }

    private void decide() {
        controller.onSeats(quorum.seats());
        Proposal proposal = controller.decide(image, calls.first());
        Optional<Runnable> answer = proposal.reply().map(reply -> {
            CallQueue.Key key = calls.takeFirst();
            return () -> calls.answer(key, withOffset(reply));
        });
        if (!proposal.records().isEmpty()) {
            long index = raft.propose(MetadataFormat.entry(image.cluster().formatVersion(), proposal.records()));
            inFlight = new InFlight(index, proposal, answer.orElse(() -> {}));
        } else if (answer.isPresent()) {
            onceConfirmed(answer.get());
            step.request();
        }
    }

    /** The heartbeat of a node that is fenced, or about to be, waits: it may be the one that unfences it. */
    private void grantLeases() {
        for (int nodeId : List.copyOf(unanswered.keySet())) {
            NodeHeartbeat heartbeat = requireNonNull(unanswered.get(nodeId));
            boolean isUnfenced = image.node(nodeId)
                    .filter(node -> node.epoch() == heartbeat.getNodeEpoch() && !node.fenced())
                    .isPresent();
            if (isUnfenced && (inFlight == null || !inFlight.proposal().fences(nodeId))) {
                unanswered.remove(nodeId);
                NodeLease lease = NodeLease.newBuilder()
                        .setHeartbeat(heartbeat)
                        .setMetadataOffset(image.offset())
                        .setDurationMillis(sessionTimeoutMillis)
                        .build();
                onceConfirmed(() -> mesh.send(
                        nodeId, ControlMessage.newBuilder().setLease(lease).build()));
            }
        }
    }

    private void onceConfirmed(Runnable action) {
        raft.confirmLeadership(confirmed -> {
            if (confirmed && !closed) {
                action.run();
            }
        });
    }

    private ControllerReply withOffset(ControllerReply reply) {
        return reply.toBuilder()
                .setResponse(reply.getResponse().toBuilder().setMetadataOffset(image.offset()))
                .build();
    }

    private void reply(int nodeId, ControllerReply reply) {
        mesh.send(nodeId, ControlMessage.newBuilder().setReply(reply).build());
    }
}
