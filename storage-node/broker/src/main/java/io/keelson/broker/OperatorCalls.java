package io.keelson.broker;

import static io.keelson.broker.Amendment.known;

import com.google.protobuf.Message;
import io.keelson.broker.access.Access;
import io.keelson.model.Answer;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.peer.v1.ControllerCall;
import io.keelson.proto.v1.AclEntry.Operation;
import io.keelson.proto.v1.AclEntry.Resource;
import io.keelson.proto.v1.BalanceRequest;
import io.keelson.proto.v1.BalanceResponse;
import io.keelson.proto.v1.ChangeNodeRequest;
import io.keelson.proto.v1.ChangeQuorumRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.ClusterSettingInfo;
import io.keelson.proto.v1.ConfigureClusterRequest;
import io.keelson.proto.v1.DescribeActivityResponse;
import io.keelson.proto.v1.Failure;
import io.keelson.proto.v1.FinalizeFormatRequest;
import io.keelson.proto.v1.MoveReplicasRequest;
import io.keelson.quorum.controller.StopRisks;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.security.Permissions;
import io.keelson.settings.ClusterSettings;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;

/** The calls of a {@link Broker} with which an operator runs the cluster. Each takes a right on the cluster. */
public final class OperatorCalls {
    private final Station station;
    private final Access access;

    OperatorCalls(Station station, Access access) {
        this.station = station;
        this.access = access;
    }

    public Optional<Refusal> objectionToChanges() {
        return access.objectionOnCluster(Operation.ALTER);
    }

    public void moveReplicas(MoveReplicasRequest request, Consumer<ChangeResponse> done) {
        new Amendment(
                        "move-replicas",
                        Resource.TOPIC,
                        request.getTopic(),
                        () -> List.of(Amendment.textOf(request)),
                        this::objectionToChanges)
                .make(station, access, (plane, reply) -> plane.moveReplicas(request, reply), done);
    }

    public void changeNode(ChangeNodeRequest request, Consumer<ChangeResponse> done) {
        operate(
                amendment("change-node", request, Operation.ALTER),
                ControllerCall.newBuilder().setChangeNode(known(request)),
                done);
    }

    public void changeQuorum(ChangeQuorumRequest request, Consumer<ChangeResponse> done) {
        operate(
                amendment("change-quorum", request, Operation.ALTER),
                ControllerCall.newBuilder().setChangeQuorum(known(request)),
                done);
    }

    public void finalizeFormat(FinalizeFormatRequest request, Consumer<ChangeResponse> done) {
        operate(
                amendment("finalize-format", request, Operation.ALTER),
                ControllerCall.newBuilder().setFinalizeFormat(known(request)),
                done);
    }

    public void configure(ConfigureClusterRequest request, Consumer<ChangeResponse> done) {
        operate(
                amendment("configure-cluster", request, Operation.ALTER_CONFIGS),
                ControllerCall.newBuilder().setConfigureCluster(known(request)),
                done);
    }

    public void balance(BalanceRequest asked, Consumer<BalanceResponse> done) {
        BalanceRequest request = known(asked);
        Consumer<Failure> fail = failure ->
                done.accept(BalanceResponse.newBuilder().setFailure(failure).build());
        if (request.getDryRun()) {
            look(
                    Operation.DESCRIBE,
                    answer -> answer.handle(
                            image -> station.control.<BalanceResponse>ask(
                                    station.loop(), (plane, reply) -> plane.balance(request, reply), done),
                            refusal -> fail.accept(refusal.toProto())));
            return;
        }
        BalanceResponse.Builder plan = BalanceResponse.newBuilder();
        amendment("balance", request, Operation.ALTER)
                .make(
                        station,
                        access,
                        (plane, reply) -> plane.balance(request, response -> {
                            plan.mergeFrom(response);
                            reply.accept(
                                    response.hasFailure()
                                            ? Amendment.refusing(Refusal.from(response.getFailure()))
                                            : ChangeResponse.getDefaultInstance());
                        }),
                        outcome -> {
                            if (outcome.hasFailure()) {
                                fail.accept(outcome.getFailure());
                            } else {
                                done.accept(plan.build());
                            }
                        });
    }

    /** Answers with what it would cost if these nodes stopped now. */
    public void checkStop(List<Integer> nodeIds, Consumer<Answer<List<String>>> done) {
        look(
                Operation.DESCRIBE,
                answer -> answer.handle(
                        image -> done.accept(risksOfStopping(image, nodeIds)),
                        refusal -> done.accept(Answer.refused(refusal))));
    }

    /** Answers with each setting of the cluster, as it applies on this node. */
    public void listSettings(Consumer<Answer<List<ClusterSettingInfo>>> done) {
        look(
                Operation.DESCRIBE_CONFIGS,
                answer -> answer.handle(
                        image -> done.accept(Answer.of(settingsIn(image))),
                        refusal -> done.accept(Answer.refused(refusal))));
    }

    /** Tells of this node alone. */
    public Answer<DescribeActivityResponse> describeActivity() {
        long reserveBytes = station.settings.get(NodeSettings.DISK_RESERVE_BYTES);
        return access.objectionOnCluster(Operation.DESCRIBE)
                .map(Answer::<DescribeActivityResponse>refused)
                .orElseGet(() -> Answer.of(station.traffic
                        .describe()
                        .setNodeId(station.nodeId)
                        .setFreeBytes(station.shards.spareBytes() + reserveBytes)
                        .setReserveBytes(reserveBytes)
                        .build()));
    }

    /** Answers with an image that is up to date, for a client that may see where all the replicas are. */
    public void describe(Consumer<Answer<MetadataImage>> done) {
        look(Operation.DESCRIBE, done);
    }

    private Answer<List<String>> risksOfStopping(MetadataImage image, List<Integer> nodeIds) {
        try {
            return Answer.of(StopRisks.of(image, station.view().voters(), nodeIds));
        } catch (RefusedException unknown) {
            return Answer.refused(unknown.refusal());
        }
    }

    private List<ClusterSettingInfo> settingsIn(MetadataImage image) {
        Settings own = image.cluster().settings();
        return ClusterSettings.effective(own, station.settings).given().entrySet().stream()
                .map(each -> ClusterSettingInfo.newBuilder()
                        .setName(each.getKey())
                        .setValue(each.getValue())
                        .setSetOnCluster(own.given().containsKey(each.getKey()))
                        .build())
                .toList();
    }

    private void look(Operation operation, Consumer<Answer<MetadataImage>> done) {
        access.objectionOnCluster(operation)
                .ifPresentOrElse(
                        denial -> station.loop().execute(() -> done.accept(Answer.refused(denial))),
                        () -> station.control.sync(station.loop(), done));
    }

    private void operate(Amendment amendment, ControllerCall.Builder call, Consumer<ChangeResponse> done) {
        ControllerCall built = call.build();
        amendment.make(station, access, (plane, reply) -> plane.operate(built, reply), done);
    }

    private Amendment amendment(String action, Message request, Operation operation) {
        return new Amendment(
                action,
                Resource.CLUSTER,
                Permissions.ANY,
                () -> List.of(Amendment.textOf(request)),
                () -> access.objectionOnCluster(operation));
    }
}
