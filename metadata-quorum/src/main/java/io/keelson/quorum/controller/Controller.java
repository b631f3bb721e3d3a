package io.keelson.quorum.controller;

import com.codahale.metrics.MetricRegistry;
import io.keelson.model.RefusedException;
import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.ControllerCall;
import io.keelson.proto.peer.v1.ControllerReply;
import io.keelson.proto.peer.v1.MetadataRecord;
import io.keelson.proto.peer.v1.NodeHeartbeat;
import io.keelson.proto.peer.v1.NodeLoad;
import io.keelson.proto.peer.v1.PartitionRequestBatch;
import io.keelson.proto.peer.v1.ProducerIdsReserved;
import io.keelson.proto.peer.v1.RegisterNode;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import java.util.Optional;
import java.util.function.LongSupplier;

/**
 * The controller of one Raft term, as a pure state machine on the control loop. It takes note of what nodes say, and
 * {@link #decide} turns that into records. Only their replay changes the metadata.
 *
 * <p>Every image passed in is the latest committed one. Do not decide again before the last proposal is replayed, and
 * discard the controller if that fails.
 */
public final class Controller {
    /** How long a fencing waits for other nodes that are dying at the same moment. */
    public static final long GATHER_MILLIS = 20;

    /** How long it may go without deciding. */
    static final long TICK_MILLIS = 100;

    static final int PRODUCER_ID_BLOCK = 1000;

    private final Sessions sessions;
    private final Elections elections;
    private final Membership membership;
    private final ReplicaRequests replicaRequests;
    private final Topics topics;
    private final RequestedElections requestedElections;
    private final Loads loads = new Loads();
    private final Trash trash;
    private final Moves moves;
    private final Balancer balancer;
    private final NodeChanges nodes = new NodeChanges();
    private final LongSupplier clockMillis;
    private final boolean restoresPreferredLeaders;
    private final long preferredLeaderPeriodMillis;
    private long preferredLeadersCheckedMillis;
    private Seats seats = Seats.NONE;

    /** Starts the roll call. The first clock should leave out this process's own pauses. */
    public Controller(
            MetadataImage image,
            Settings settings,
            LongSupplier clockMillis,
            LongSupplier wallClockMillis,
            MetricRegistry metrics) {
        LogReports reports = new LogReports(clockMillis);
        this.sessions = new Sessions(image, settings.get(NodeSettings.BROKER_SESSION_TIMEOUT_MS), clockMillis);
        this.elections = new Elections(settings, sessions, reports, metrics);
        this.membership = new Membership(sessions, elections, clockMillis, metrics);
        this.replicaRequests = new ReplicaRequests(elections, reports, metrics);
        this.topics = new Topics(settings, sessions);
        this.trash = new Trash(settings, loads, reports, wallClockMillis);
        this.requestedElections = new RequestedElections(elections);
        this.moves = new Moves(elections, new ReplicationFactors(settings), new Protection(settings), metrics);
        this.balancer = new Balancer(image, settings, sessions, moves, loads, clockMillis);
        this.clockMillis = clockMillis;
        this.restoresPreferredLeaders = settings.get(NodeSettings.AUTO_LEADER_REBALANCE_ENABLE);
        this.preferredLeaderPeriodMillis = 1000L * settings.get(NodeSettings.LEADER_IMBALANCE_CHECK_INTERVAL_SECONDS);
        this.preferredLeadersCheckedMillis = clockMillis.getAsLong();
    }

    /** The node had already been silent for this long when the term began. */
    public void onEarlierSilence(int nodeId, long silentMillis) {
        sessions.backdate(nodeId, silentMillis);
    }

    /** Nothing listens at the node's address. */
    public void onRefused(int nodeId) {
        sessions.onRefused(nodeId);
    }

    public void onRegister(MetadataImage image, RegisterNode request) {
        membership.onRegister(image, request);
    }

    public void onHeartbeat(MetadataImage image, int nodeId, NodeHeartbeat heartbeat) {
        membership.onHeartbeat(image, nodeId, heartbeat);
    }

    public void onPartitionRequests(MetadataImage image, int nodeId, PartitionRequestBatch requests) {
        replicaRequests.add(image, nodeId, requests);
    }

    public void onLoad(MetadataImage image, int nodeId, NodeLoad load) {
        loads.add(image, nodeId, load);
        trash.onLoad(nodeId, load);
    }

    void onSeats(Seats latest) {
        seats = latest;
    }

    /** Whether to decide again in {@link #GATHER_MILLIS}, even with no new input. */
    public boolean isGathering() {
        return membership.isGathering();
    }

    /**
     * Decides all that is due, and the call if it can. A call waits while it is unclear which nodes are up: the
     * proposal then has no reply.
     */
    public Proposal decide(MetadataImage image, Optional<ControllerCall> call) {
        Decision decision = new Decision(image);
        membership.decide(decision);
        replicaRequests.decide(decision);
        long nowMillis = clockMillis.getAsLong();
        if (restoresPreferredLeaders && nowMillis - preferredLeadersCheckedMillis >= preferredLeaderPeriodMillis) {
            preferredLeadersCheckedMillis = nowMillis;
            elections.restorePreferredLeaders(decision);
        }
        if (sessions.isRollCallComplete()) {
            nodes.decide(decision, seats);
            balancer.decide(decision, moves.decide(decision));
            trash.decide(decision);
        }
        Optional<ControllerReply> reply =
                call.filter(each -> sessions.isRollCallComplete()).map(each -> answer(decision, each));
        return new Proposal(decision.records(), reply);
    }

    private ControllerReply answer(Decision decision, ControllerCall call) {
        ControllerReply.Builder reply = ControllerReply.newBuilder().setCallId(call.getId());
        TopicId topic = TopicId.from(call.getTopicId());
        try {
            reply.setResponse(
                    switch (call.getKindCase()) {
                        case CREATE_TOPIC -> topics.create(decision, topic, call.getCreateTopic());
                        case ALTER_TOPIC ->
                            call.getAlterTopic().hasReplicationFactor()
                                    ? balancer.changeFactor(decision, topic, call.getAlterTopic())
                                    : topics.alter(decision, topic, call.getAlterTopic());
                        case MOVE_REPLICAS -> moves.request(decision, topic, call.getMoveReplicas());
                        case BALANCE -> {
                            reply.setBalance(balancer.request(decision, call.getBalance()));
                            yield ChangeResponse.getDefaultInstance();
                        }
                        case CHANGE_NODE -> {
                            balancer.hurry();
                            yield nodes.request(decision, seats, call.getChangeNode());
                        }
                        case CONFIGURE_CLUSTER -> {
                            balancer.hurry();
                            yield ClusterEdits.apply(decision, call.getConfigureCluster());
                        }
                        case DELETE_TOPIC -> trash.delete(decision, topic, call.getDeleteTopic());
                        case UNDELETE_TOPIC -> trash.undelete(decision, topic, call.getUndeleteTopic());
                        case FINALIZE_FORMAT ->
                            ClusterEdits.finalizeFormat(
                                    decision, call.getFinalizeFormat().getVersion());
                        case ELECT_LEADER -> requestedElections.hold(decision, topic, call.getElectLeader());
                        case ALTER_USERS, ALTER_ACLS, ALTER_QUOTAS, FIRST_ADMIN ->
                            SecurityChanges.decide(decision, call);
                        case RESERVE_PRODUCER_IDS -> {
                            reserveProducerIds(decision, reply);
                            yield ChangeResponse.getDefaultInstance();
                        }
                        case READ_OFFSET, DESCRIBE_QUORUM, CHANGE_QUORUM -> ChangeResponse.getDefaultInstance();
                        case KIND_NOT_SET ->
                            throw TopicRules.refuse(
                                    ErrorCode.INVALID_REQUEST,
                                    "The controller's release does not know this request. Upgrade the controller"
                                            + " nodes.");
                    });
        } catch (RefusedException refused) {
            reply.getResponseBuilder().setFailure(refused.refusal().toProto());
        }
        return reply.build();
    }

    /** A repeat takes another block, and the first is never used. */
    private static void reserveProducerIds(Decision decision, ControllerReply.Builder reply) {
        long first = decision.committed().nextProducerId();
        long end = first + PRODUCER_ID_BLOCK;
        decision.add(MetadataRecord.newBuilder()
                .setProducerIdsReserved(ProducerIdsReserved.newBuilder().setNextProducerId(end))
                .build());
        reply.setFirstProducerId(first).setEndProducerId(end);
    }
}
