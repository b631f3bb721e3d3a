package io.keelson.quorum.controller;

import com.codahale.metrics.MetricRegistry;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.ControllerCall;
import io.keelson.proto.peer.v1.NodeHeartbeat;
import io.keelson.proto.peer.v1.NodeIdentity;
import io.keelson.proto.peer.v1.NodeLoad;
import io.keelson.proto.peer.v1.PartitionRequest;
import io.keelson.proto.peer.v1.PartitionRequestBatch;
import io.keelson.proto.peer.v1.ProposeIsr;
import io.keelson.proto.peer.v1.RegisterNode;
import io.keelson.proto.peer.v1.ReportDamage;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.ChangeNodeRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.EpochEnd;
import io.keelson.proto.v1.Id;
import io.keelson.proto.v1.MoveReplicasRequest;
import io.keelson.proto.v1.NodeMode;
import io.keelson.proto.v1.PartitionTarget;
import io.keelson.quorum.image.Candidate;
import io.keelson.quorum.image.ImageDraft;
import io.keelson.quorum.image.MetadataFormat;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.MetadataRecords;
import io.keelson.quorum.image.NodeRegistration;
import io.keelson.quorum.image.PartitionState;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** A controller whose every proposal commits at once, and the node processes that talk to it. */
final class ControllerStage {
    static final TopicId ORDERS = new TopicId(1, 1);

    /** Nodes from this id on have the controller role. */
    static final int FIRST_SPARE_VOTER = 20;

    private final Settings settings;
    private final SplittableRandom random = new SplittableRandom(1);
    private final SortedSet<Integer> running = new TreeSet<>();
    private final Map<Integer, UUID> directories = new HashMap<>();
    private final Map<Integer, String> racks = new HashMap<>();
    private final Map<Integer, Long> cleanStops = new HashMap<>();
    private MetadataImage image = MetadataImage.EMPTY;
    private Controller controller;
    private long nowMillis;

    /** Voter 1 is the only one, unless the settings say otherwise. */
    ControllerStage(String... nameEqualsValue) {
        Map<String, String> given = new TreeMap<>(Map.of("controller.quorum.voters", "1@n1:1"));
        given.putAll(pairs(nameEqualsValue));
        settings = NodeSettings.CATALOG.parse(given);
        failOver();
    }

    /** Nodes 1, 2 and 3, and one partition that node 1 leads with all three in sync. */
    static ControllerStage withOrders(String... topicSettings) {
        ControllerStage stage = new ControllerStage();
        stage.start(1, 2, 3);
        stage.create(ORDERS, CreateTopicRequest.newBuilder().setName("orders").putAllSettings(pairs(topicSettings)));
        return stage;
    }

    static Map<String, String> pairs(String... nameEqualsValue) {
        return Arrays.stream(nameEqualsValue)
                .map(text -> text.split("=", 2))
                .collect(Collectors.toMap(pair -> pair[0], pair -> pair[1]));
    }

    static List<Integer> ids(List<Candidate> candidates) {
        return candidates.stream().map(Candidate::nodeId).toList();
    }

    MetadataImage image() {
        return image;
    }

    Controller controller() {
        return controller;
    }

    PartitionState orders() {
        return image.partition(new PartitionId(ORDERS, 0)).orElseThrow();
    }

    NodeRegistration node(int id) {
        return image.node(id).orElseThrow();
    }

    /** A new controller takes over, and has heard from nobody. */
    void failOver() {
        controller = new Controller(image, settings, () -> nowMillis, () -> nowMillis, new MetricRegistry());
    }

    void start(int... ids) {
        Arrays.stream(ids).forEach(id -> controller.onRegister(image, registration(id)));
        settle();
        resume(ids);
    }

    void startInRack(String rack, int... ids) {
        Arrays.stream(ids).forEach(id -> racks.put(id, rack));
        start(ids);
    }

    /** What a new process of the node would send now. */
    RegisterNode registration(int id) {
        RegisterNode.Builder request = RegisterNode.newBuilder()
                .setNode(NodeIdentity.newBuilder()
                        .setId(id)
                        .setIncarnationId(Id.newBuilder().setLow(random.nextLong()))
                        .setDirectoryId(MetadataRecords.toProto(
                                directories.computeIfAbsent(id, key -> new UUID(0, random.nextLong()))))
                        .setStorage(true)
                        .setFormatVersion(1)
                        .setController(id >= FIRST_SPARE_VOTER)
                        .setRack(racks.getOrDefault(id, ""))
                        .setClientAddress("n" + id + ":2")
                        .setPeerAddress("n" + id + ":1"));
        image.node(id).ifPresent(previous -> request.setPreviousEpoch(previous.epoch()));
        Optional.ofNullable(cleanStops.remove(id)).ifPresent(request::setCleanStopEpoch);
        return request.build();
    }

    void kill(int... ids) {
        pause(ids);
        Arrays.stream(ids).forEach(controller::onRefused);
        settle();
    }

    void stopCleanly(int id) {
        heartbeat(id, true);
        pause(id);
        cleanStops.put(id, node(id).epoch());
        settle();
    }

    void wipe(int id) {
        directories.remove(id);
    }

    /** The nodes send no more heartbeats. */
    void pause(int... ids) {
        Arrays.stream(ids).forEach(running::remove);
    }

    void resume(int... ids) {
        for (int id : ids) {
            running.add(id);
            heartbeat(id, false);
        }
        settle();
    }

    void heartbeat(int id, boolean stopping) {
        controller.onHeartbeat(
                image,
                id,
                NodeHeartbeat.newBuilder()
                        .setNodeEpoch(node(id).epoch())
                        .setStopping(stopping)
                        .build());
    }

    /** Time passes, and the running nodes send heartbeats. */
    void pass(long millis) {
        for (long left = millis; left > 0; left -= 100) {
            nowMillis += Math.min(left, 100);
            running.forEach(id -> heartbeat(id, false));
            settle();
        }
    }

    /** Time passes, and nothing else happens. */
    void skip(long millis) {
        nowMillis += millis;
    }

    void settle() {
        decide(Optional.empty());
        if (controller.isGathering()) {
            skip(Controller.GATHER_MILLIS);
            decide(Optional.empty());
        }
    }

    Proposal decide(Optional<ControllerCall> call) {
        Proposal proposal = controller.decide(image, call);
        if (!proposal.records().isEmpty()) {
            image = MetadataFormat.replay(
                            new ImageDraft(image, image.offset() + 2), MetadataFormat.entry(1, proposal.records()))
                    .toImage();
        }
        return proposal;
    }

    ChangeResponse call(TopicId topic, ControllerCall.Builder call) {
        return decide(Optional.of(call.setTopicId(topic.toProto()).build()))
                .reply()
                .orElseThrow()
                .getResponse();
    }

    ChangeResponse create(TopicId id, CreateTopicRequest.Builder request) {
        return call(id, ControllerCall.newBuilder().setCreateTopic(request));
    }

    ChangeResponse alterOrders(AlterTopicRequest.Builder request) {
        return call(ORDERS, ControllerCall.newBuilder().setAlterTopic(request.setName("orders")));
    }

    /** With no nodes, it cancels. */
    ChangeResponse moveOrders(Integer... nodes) {
        return call(
                ORDERS,
                ControllerCall.newBuilder()
                        .setMoveReplicas(MoveReplicasRequest.newBuilder()
                                .setTopic("orders")
                                .addPartitions(PartitionTarget.newBuilder().addAllNodes(List.of(nodes)))));
    }

    ChangeResponse changeNode(int id, NodeMode mode) {
        return call(
                ORDERS,
                ControllerCall.newBuilder()
                        .setChangeNode(
                                ChangeNodeRequest.newBuilder().setNodeId(id).setMode(mode)));
    }

    /** Each node that runs reports this capacity, and these sizes for all partitions. */
    void reportLoads(long capacityBytes, ToLongFunction<PartitionId> sizes) {
        NodeLoad.Builder load = NodeLoad.newBuilder().setCapacityBytes(capacityBytes);
        image.forEachPartition(
                (id, state) -> load.addSizesBuilder().setPartition(id.toProto()).setSizeBytes(sizes.applyAsLong(id)));
        running.forEach(id -> controller.onLoad(image, id, load.build()));
    }

    /** Every replica that runs joins its ISR. */
    void catchUp() {
        image.forEachPartition((id, state) -> {
            ProposeIsr.Builder isr = ProposeIsr.newBuilder();
            state.replicas().stream()
                    .filter(running::contains)
                    .forEach(node -> isr.addIsrBuilder()
                            .setNodeId(node)
                            .setNodeEpoch(node(node).epoch()));
            if (state.hasLeader() && isr.getIsrCount() > state.isr().size()) {
                controller.onPartitionRequests(
                        image,
                        state.leader(),
                        PartitionRequestBatch.newBuilder()
                                .setNodeEpoch(node(state.leader()).epoch())
                                .addRequests(PartitionRequest.newBuilder()
                                        .setPartition(id.toProto())
                                        .setLeaderEpoch(state.leaderEpoch())
                                        .setPartitionEpoch(state.partitionEpoch())
                                        .setProposeIsr(isr))
                                .build());
            }
        });
        settle();
        settle();
    }

    /** A request about the orders partition as it now is. */
    PartitionRequest.Builder request() {
        return PartitionRequest.newBuilder()
                .setPartition(new PartitionId(ORDERS, 0).toProto())
                .setLeaderEpoch(orders().leaderEpoch())
                .setPartitionEpoch(orders().partitionEpoch());
    }

    PartitionRequest.Builder proposal(int... members) {
        ProposeIsr.Builder isr = ProposeIsr.newBuilder();
        Arrays.stream(members).forEach(id -> isr.addIsrBuilder().setNodeId(id).setNodeEpoch(node(id).epoch()));
        return request().setProposeIsr(isr);
    }

    void send(int id, PartitionRequest.Builder request) {
        controller.onPartitionRequests(
                image,
                id,
                PartitionRequestBatch.newBuilder()
                        .setNodeEpoch(node(id).epoch())
                        .addRequests(request)
                        .build());
        settle();
    }

    void proposeIsr(int... members) {
        send(orders().leader(), proposal(members));
    }

    void reportLog(int id, int lastEpoch, long endOffset) {
        send(
                id,
                request().setReportLog(EpochEnd.newBuilder().setEpoch(lastEpoch).setEndOffset(endOffset)));
    }

    void reportDamage(int id) {
        send(id, request().setReportDamage(ReportDamage.getDefaultInstance()));
    }
}
