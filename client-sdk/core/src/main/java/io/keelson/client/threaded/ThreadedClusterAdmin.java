package io.keelson.client.threaded;

import io.keelson.client.Admin;
import io.keelson.client.BalanceReport;
import io.keelson.client.ChangeResult;
import io.keelson.client.ClusterSetting;
import io.keelson.client.MoveProgress;
import io.keelson.client.NodeActivity;
import io.keelson.client.NotWrittenException;
import io.keelson.client.PartitionDescription;
import io.keelson.client.QuorumDescription;
import io.keelson.client.Reason;
import io.keelson.client.ReplicaMove;
import io.keelson.client.TopicPartition;
import io.keelson.model.UserText;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.BalanceRequest;
import io.keelson.proto.v1.BalanceResponse;
import io.keelson.proto.v1.ChangeNodeRequest;
import io.keelson.proto.v1.ChangeQuorumRequest;
import io.keelson.proto.v1.CheckStopRequest;
import io.keelson.proto.v1.CheckStopResponse;
import io.keelson.proto.v1.ConfigureClusterRequest;
import io.keelson.proto.v1.DescribeQuorumRequest;
import io.keelson.proto.v1.DescribeQuorumResponse;
import io.keelson.proto.v1.FinalizeFormatRequest;
import io.keelson.proto.v1.FollowerStorage;
import io.keelson.proto.v1.ListClusterSettingsRequest;
import io.keelson.proto.v1.ListClusterSettingsResponse;
import io.keelson.proto.v1.MoveReplicasRequest;
import io.keelson.proto.v1.NodeMode;
import io.keelson.proto.v1.PartitionStorage;
import io.keelson.proto.v1.PlannedMove;
import io.keelson.proto.v1.QuorumMember;
import io.keelson.wire.Route;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** The admin client's work on moves, nodes and the quorum. Runs on the caller's thread. */
abstract class ThreadedClusterAdmin implements Admin {
    abstract AdminSteps steps();

    @Override
    public ChangeResult moveReplicas(String topic, Map<Integer, List<Integer>> targets) {
        if (targets.values().stream().anyMatch(List::isEmpty)) {
            throw new NotWrittenException(
                    Reason.INVALID_REQUEST, "A partition cannot move to no node. Name one or more.");
        }
        MoveReplicasRequest.Builder request = MoveReplicasRequest.newBuilder().setTopic(topic);
        new TreeMap<>(targets)
                .forEach((index, nodes) ->
                        request.addPartitionsBuilder().setPartition(index).addAllNodes(nodes));
        return steps().alter(Route.MOVE_REPLICAS, request.build());
    }

    @Override
    public ChangeResult cancelMoves(String topic, Collection<Integer> partitions) {
        return steps().alter(Route.MOVE_REPLICAS, naming(topic, partitions).build());
    }

    @Override
    public ChangeResult unpin(String topic, Collection<Integer> partitions) {
        return steps().alter(
                        Route.MOVE_REPLICAS,
                        naming(topic, partitions).setUnpin(true).build());
    }

    @Override
    public ChangeResult changeReplicationFactor(String topic, int factor) {
        return steps().alter(
                        Route.ALTER_TOPIC,
                        AlterTopicRequest.newBuilder()
                                .setName(topic)
                                .setReplicationFactor(factor)
                                .build());
    }

    @Override
    public List<MoveProgress> listMoves() {
        List<PartitionDescription> moving = describeAllTopics(List.of()).stream()
                .flatMap(topic -> topic.partitions().stream())
                .filter(partition -> partition.move().isPresent())
                .toList();
        Map<TopicPartition, PartitionStorage> logs = steps().logs(moving.stream()
                .filter(partition -> partition.leader().isPresent())
                .map(PartitionDescription::topicPartition)
                .toList());
        return moving.stream()
                .map(partition -> progressOf(partition, Optional.ofNullable(logs.get(partition.topicPartition()))))
                .toList();
    }

    @Override
    public BalanceReport planBalance() {
        return reportOf(steps().look(
                        Route.BALANCE,
                        BalanceRequest.newBuilder().setDryRun(true).build(),
                        BalanceResponse::getFailure));
    }

    @Override
    public BalanceReport balance() {
        return reportOf(
                steps().change(Route.BALANCE, BalanceRequest.getDefaultInstance(), BalanceResponse::getFailure));
    }

    @Override
    public List<String> risksOfStopping(Collection<Integer> nodeIds) {
        CheckStopRequest request =
                CheckStopRequest.newBuilder().addAllNodeIds(nodeIds).build();
        return escaped(steps().look(Route.CHECK_STOP, request, CheckStopResponse::getFailure)
                .getRisksList());
    }

    @Override
    public ChangeResult drainNode(int nodeId, boolean isForced) {
        return changeNode(nodeId, NodeMode.NODE_MODE_DRAINED, isForced);
    }

    @Override
    public ChangeResult undrainNode(int nodeId) {
        return changeNode(nodeId, NodeMode.NODE_MODE_ACTIVE, false);
    }

    @Override
    public ChangeResult decommissionNode(int nodeId) {
        return changeNode(nodeId, NodeMode.NODE_MODE_LEAVING, false);
    }

    @Override
    public QuorumDescription describeQuorum() {
        DescribeQuorumResponse quorum = steps().look(
                        Route.DESCRIBE_QUORUM,
                        DescribeQuorumRequest.getDefaultInstance(),
                        DescribeQuorumResponse::getFailure);
        return new QuorumDescription(
                quorum.getLeaderId(),
                quorum.getTerm(),
                quorum.getCommitIndex(),
                quorum.getMembersList().stream()
                        .sorted(Comparator.comparingInt(QuorumMember::getNodeId))
                        .map(member -> new QuorumDescription.Member(
                                member.getNodeId(),
                                member.getVoter(),
                                member.hasSyncedIndex()
                                        ? OptionalLong.of(member.getSyncedIndex())
                                        : OptionalLong.empty(),
                                member.hasSilentMillis()
                                        ? OptionalLong.of(member.getSilentMillis())
                                        : OptionalLong.empty()))
                        .toList());
    }

    @Override
    public List<NodeActivity> describeActivity() {
        return steps().activity();
    }

    @Override
    public ChangeResult addVoter(int nodeId) {
        return steps().alter(
                        Route.CHANGE_QUORUM,
                        ChangeQuorumRequest.newBuilder()
                                .setNodeId(nodeId)
                                .setVoter(true)
                                .build());
    }

    @Override
    public ChangeResult removeVoter(int nodeId) {
        return steps().alter(
                        Route.CHANGE_QUORUM,
                        ChangeQuorumRequest.newBuilder().setNodeId(nodeId).build());
    }

    @Override
    public ChangeResult finalizeFormat(int version) {
        return steps().alter(
                        Route.FINALIZE_FORMAT,
                        FinalizeFormatRequest.newBuilder().setVersion(version).build());
    }

    @Override
    public ChangeResult configureCluster(Map<String, String> settings, Collection<String> resets) {
        return steps().alter(
                        Route.CONFIGURE_CLUSTER,
                        ConfigureClusterRequest.newBuilder()
                                .putAllSet(settings)
                                .addAllReset(resets)
                                .build());
    }

    @Override
    public List<ClusterSetting> listClusterSettings() {
        return steps()
                .look(
                        Route.LIST_CLUSTER_SETTINGS,
                        ListClusterSettingsRequest.getDefaultInstance(),
                        ListClusterSettingsResponse::getFailure)
                .getSettingsList()
                .stream()
                .map(setting -> new ClusterSetting(setting.getName(), setting.getValue(), !setting.getSetOnCluster()))
                .toList();
    }

    private ChangeResult changeNode(int nodeId, NodeMode mode, boolean isForced) {
        return steps().alter(
                        Route.CHANGE_NODE,
                        ChangeNodeRequest.newBuilder()
                                .setNodeId(nodeId)
                                .setMode(mode)
                                .setForce(isForced)
                                .build());
    }

    private static MoveReplicasRequest.Builder naming(String topic, Collection<Integer> partitions) {
        MoveReplicasRequest.Builder request = MoveReplicasRequest.newBuilder().setTopic(topic);
        new TreeSet<>(partitions)
                .forEach(index -> request.addPartitionsBuilder().setPartition(index));
        return request;
    }

    private static MoveProgress progressOf(PartitionDescription partition, Optional<PartitionStorage> log) {
        ReplicaMove move = partition.move().orElseThrow();
        List<Integer> awaited = move.to().stream()
                .filter(node -> !partition.isr().contains(node))
                .toList();
        return new MoveProgress(
                move,
                log.stream().mapToLong(PartitionStorage::getSizeBytes).findAny(),
                log.stream().mapToDouble(storage -> copied(storage, awaited)).findAny(),
                awaited);
    }

    private static double copied(PartitionStorage log, List<Integer> awaited) {
        long slowest = log.getFollowersList().stream()
                .filter(follower -> awaited.contains(follower.getNodeId()))
                .mapToLong(FollowerStorage::getSyncedEndOffset)
                .min()
                .orElse(Long.MAX_VALUE);
        long startOffset = log.getLogStartOffset();
        return slowest >= log.getHighWatermark()
                ? 1
                : (double) Math.max(0, slowest - startOffset) / Math.max(1, log.getHighWatermark() - startOffset);
    }

    private static BalanceReport reportOf(BalanceResponse response) {
        return new BalanceReport(
                response.getMovesList().stream()
                        .map(ThreadedClusterAdmin::stepOf)
                        .toList(),
                response.getHasMore(),
                escaped(response.getObstaclesList()));
    }

    private static BalanceReport.Step stepOf(PlannedMove planned) {
        return new BalanceReport.Step(
                new ReplicaMove(
                        new TopicPartition(planned.getTopic(), planned.getPartition()),
                        planned.getMove().getFromList(),
                        planned.getMove().getToList()),
                planned.getSizeBytes(),
                Stream.of(BalanceReport.Cause.values())
                        .filter(cause -> cause.name().equals(planned.getCause().name()))
                        .findFirst()
                        .orElse(BalanceReport.Cause.OTHER));
    }

    private static List<String> escaped(List<String> sentences) {
        return sentences.stream().map(UserText::escape).toList();
    }
}
