package io.keelson.quorum.session;

import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.ControllerCall;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.proto.v1.ElectLeaderRequest;
import io.keelson.proto.v1.Id;
import io.keelson.proto.v1.MoveReplicasRequest;
import io.keelson.proto.v1.UndeleteTopicRequest;
import io.keelson.quorum.controller.ClusterEdits;
import io.keelson.quorum.controller.SecurityRules;
import io.keelson.quorum.controller.TopicRules;
import io.keelson.quorum.image.MetadataImage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/**
 * Forwards administrators' changes to the controller. Runs on the control loop.
 *
 * <p>Each change first reads the latest image. That finds the id of any topic, which makes it safe to repeat. It also
 * finds out that there is no quorum while the change is still unsent, and so certainly without effect.
 */
public final class AdminChanges {
    private final ControllerCalls calls;
    private final RandomGenerator random;

    public AdminChanges(ControllerCalls calls, RandomGenerator random) {
        this.calls = calls;
        this.random = random;
    }

    public void create(CreateTopicRequest request, Consumer<ChangeResponse> reply) {
        forward(
                () -> TopicRules.validate(request),
                image -> request.hasId()
                        ? request.getId()
                        : TopicId.random(random).toProto(),
                ControllerCall.newBuilder().setCreateTopic(request),
                reply);
    }

    public void alter(AlterTopicRequest request, Consumer<ChangeResponse> reply) {
        forward(
                () -> TopicRules.validate(request),
                image -> idOf(image, request.getName()),
                ControllerCall.newBuilder().setAlterTopic(request),
                reply);
    }

    public void delete(DeleteTopicRequest request, Consumer<ChangeResponse> reply) {
        forward(
                () -> TopicRules.validateName(request.getName()),
                image -> request.hasId() ? request.getId() : idOf(image, request.getName()),
                ControllerCall.newBuilder().setDeleteTopic(request),
                reply);
    }

    public void undelete(UndeleteTopicRequest request, Consumer<ChangeResponse> reply) {
        forward(
                () -> TopicRules.validateName(request.getName()),
                image -> request.getId(),
                ControllerCall.newBuilder().setUndeleteTopic(request),
                reply);
    }

    public void electLeader(ElectLeaderRequest request, Consumer<ChangeResponse> reply) {
        forward(
                () -> TopicRules.validate(request),
                image -> idOf(image, request.getTopic()),
                ControllerCall.newBuilder().setElectLeader(request),
                reply);
    }

    public void moveReplicas(MoveReplicasRequest request, Consumer<ChangeResponse> reply) {
        forward(
                () -> TopicRules.validate(request),
                image -> idOf(image, request.getTopic()),
                ControllerCall.newBuilder().setMoveReplicas(request),
                reply);
    }

    /** Takes a change of a node, of the quorum, or of the cluster's settings or format. */
    public void operate(ControllerCall.Builder call, Consumer<ChangeResponse> reply) {
        forward(() -> ClusterEdits.validate(call.getConfigureCluster()), image -> Id.getDefaultInstance(), call, reply);
    }

    /** Takes a change of users, ACLs or quotas. */
    public void alterSecurity(ControllerCall.Builder call, Consumer<ChangeResponse> reply) {
        forward(() -> SecurityRules.validate(call.build()), image -> Id.getDefaultInstance(), call, reply);
    }

    private void forward(
            Runnable validation,
            Function<MetadataImage, Id> topicId,
            ControllerCall.Builder call,
            Consumer<ChangeResponse> reply) {
        Consumer<Refusal> refuse = refusal -> reply.accept(
                ChangeResponse.newBuilder().setFailure(refusal.toProto()).build());
        if (passes(validation, refuse)) {
            calls.sync(latest -> latest.handle(
                    image -> {
                        if (passes(() -> call.setTopicId(topicId.apply(image)), refuse)) {
                            calls.call(
                                    call,
                                    answer -> answer.handle(decided -> reply.accept(decided.getResponse()), refuse));
                        }
                    },
                    refuse));
        }
    }

    private static boolean passes(Runnable step, Consumer<Refusal> refuse) {
        try {
            step.run();
            return true;
        } catch (RefusedException refused) {
            refuse.accept(refused.refusal());
            return false;
        }
    }

    private static Id idOf(MetadataImage image, String name) {
        return image.topic(name)
                .orElseThrow(() -> TopicRules.unknownTopic(name))
                .id()
                .toProto();
    }
}
