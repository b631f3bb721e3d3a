package io.keelson.client.admin;

import static java.util.Objects.requireNonNull;

import io.keelson.client.Admin;
import io.keelson.client.ChangeResult;
import io.keelson.client.ClusterDescription;
import io.keelson.client.KeelsonException;
import io.keelson.client.NewTopic;
import io.keelson.client.NodeActivity;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.Reason;
import io.keelson.client.SegmentDescription;
import io.keelson.client.StorageDescription;
import io.keelson.client.TopicChange;
import io.keelson.client.TopicDescription;
import io.keelson.client.TopicPartition;
import io.keelson.client.session.AnyNodeCall;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import io.keelson.model.Refusal;
import io.keelson.model.TopicId;
import io.keelson.model.TopicName;
import io.keelson.model.UserText;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.proto.v1.DescribeRequest;
import io.keelson.proto.v1.DescribeResponse;
import io.keelson.proto.v1.ElectLeaderRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Failure;
import io.keelson.proto.v1.Metadata;
import io.keelson.proto.v1.PartitionStorage;
import io.keelson.proto.v1.SettingNames;
import io.keelson.proto.v1.TopicInfo;
import io.keelson.wire.Route;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Function;

/** Turns the calls of {@link Admin} into requests that are safe to repeat. Runs on the session's loop. */
public final class AdminCore {
    /** How long a look tries other nodes before it settles for one that has no quorum, and may only be cut off. */
    private static final long QUORUM_SEARCH_MILLIS = 1000;

    private final ClusterSession session;

    public AdminCore(ClusterSession session) {
        this.session = session;
    }

    public void createTopic(NewTopic topic, Reply<ChangeResult> reply) {
        CreateTopicRequest.Builder request = CreateTopicRequest.newBuilder()
                .setName(topic.name())
                .putAllSettings(topic.settings())
                .setId(TopicId.random(session.random()).toProto());
        topic.partitions().ifPresent(request::setPartitions);
        topic.replicationFactor().ifPresent(request::setReplicationFactor);
        if (areValid(List.of(topic.name()), reply)) {
            change(Route.CREATE_TOPIC, request.build(), reply);
        }
    }

    public void alterTopic(TopicChange change, Reply<ChangeResult> reply) {
        AlterTopicRequest.Builder request = AlterTopicRequest.newBuilder()
                .setName(change.name())
                .putAllSet(change.settings())
                .addAllReset(change.resets());
        change.partitions().ifPresent(request::setPartitions);
        if (areValid(List.of(change.name()), reply)) {
            change(Route.ALTER_TOPIC, request.build(), reply);
        }
    }

    /**
     * Learns the topic's id first, so that a retry can neither fail nor delete a successor. A stale answer will not do:
     * its id may be a predecessor's, whose deletion would succeed and do nothing.
     */
    public void deleteTopic(String name, Reply<ChangeResult> reply) {
        if (!areValid(List.of(name), reply)) {
            return;
        }
        long deadlineMillis = session.loop().nowMillis() + timeoutMillis();
        Reply<DescribeResponse> thenDelete = Reply.of(
                response -> change(
                        Route.DELETE_TOPIC,
                        DeleteTopicRequest.newBuilder()
                                .setName(name)
                                .setId(response.getMetadata().getTopics(0).getId())
                                .build(),
                        Math.max(0, deadlineMillis - session.loop().nowMillis()),
                        reply),
                failure -> reply.fail(new NotWrittenException(failure.reason(), failure.getMessage())));
        DescribeRequest request = DescribeRequest.newBuilder().addTopics(name).build();
        call(
                Route.DESCRIBE,
                request,
                response -> failureOf(request, response).or(() -> staleness(response)),
                timeoutMillis(),
                thenDelete);
    }

    public void electUncleanLeader(TopicPartition partition, Reply<ChangeResult> reply) {
        ElectLeaderRequest request = ElectLeaderRequest.newBuilder()
                .setTopic(partition.topic())
                .addPartitions(partition.partition())
                .build();
        if (areValid(List.of(partition.topic()), reply)) {
            change(Route.ELECT_LEADER, request, reply);
        }
    }

    public void trim(Map<TopicPartition, Long> offsets, Reply<Map<TopicPartition, Long>> reply) {
        new LeaderCalls<>(
                        session,
                        StorageQuestion.trim(offsets),
                        Reply.of(starts -> reply.succeed(Collections.unmodifiableMap(starts)), reply::fail))
                .start(offsets.keySet());
    }

    public void compact(Collection<TopicPartition> partitions, Reply<List<StorageDescription>> reply) {
        new LeaderCalls<>(
                        session,
                        StorageQuestion.COMPACT,
                        Reply.of(storage -> reply.succeed(Descriptions.storageOf(storage)), reply::fail))
                .start(partitions);
    }

    public void describeStorage(Collection<TopicPartition> partitions, Reply<List<StorageDescription>> reply) {
        Reply<SortedMap<TopicPartition, PartitionStorage>> translated = Reply.of(
                storage -> reply.succeed(Descriptions.storageOf(storage)),
                failure -> reply.fail(new KeelsonException(failure.reason(), failure.getMessage())));
        new LeaderCalls<>(session, StorageQuestion.DESCRIBE, translated).start(partitions);
    }

    public void describeSegments(TopicPartition partition, Reply<List<SegmentDescription>> reply) {
        Reply<SortedMap<TopicPartition, PartitionStorage>> translated = Reply.of(
                storage -> reply.succeed(Descriptions.segmentsOf(requireNonNull(storage.get(partition)))), reply::fail);
        new LeaderCalls<>(session, StorageQuestion.SEGMENTS, translated).start(List.of(partition));
    }

    public void describeActivity(Reply<List<NodeActivity>> reply) {
        describeCluster(Reply.of(cluster -> new RollCall(session, reply).start(cluster), reply::fail));
    }

    public void describeTopics(List<String> names, Reply<List<TopicDescription>> reply) {
        DescribeRequest request = DescribeRequest.newBuilder()
                .addAllTopics(new LinkedHashSet<>(names))
                .build();
        if (areValid(names, reply)) {
            describe(
                    request,
                    metadata -> names.stream()
                            .map(Descriptions.topicsOf(metadata)::get)
                            .toList(),
                    reply);
        }
    }

    public void describeAllTopics(Reply<List<TopicDescription>> reply) {
        describeAll(DescribeRequest.newBuilder(), reply);
    }

    public void describeAllTopicsWith(List<String> settings, Reply<List<TopicDescription>> reply) {
        describeAll(
                DescribeRequest.newBuilder()
                        .setOnlySettings(SettingNames.newBuilder().addAllNames(settings)),
                reply);
    }

    private void describeAll(DescribeRequest.Builder request, Reply<List<TopicDescription>> reply) {
        describe(
                request.setAllTopics(true).build(),
                metadata -> List.copyOf(Descriptions.topicsOf(metadata).values()),
                reply);
    }

    public void describeCluster(Reply<ClusterDescription> reply) {
        describe(DescribeRequest.getDefaultInstance(), Descriptions::clusterOf, reply);
    }

    private <T> void describe(DescribeRequest request, Function<Metadata, T> translate, Reply<T> reply) {
        Reply<DescribeResponse> translated = Reply.of(
                response -> reply.succeed(translate.apply(response.getMetadata())),
                failure -> reply.fail(new KeelsonException(failure.reason(), failure.getMessage())));
        long insistUntilMillis = session.loop().nowMillis() + Math.min(QUORUM_SEARCH_MILLIS, timeoutMillis() / 2);
        call(
                Route.DESCRIBE,
                request,
                response -> failureOf(request, response)
                        .or(() -> staleness(response)
                                .filter(stale -> session.loop().nowMillis() < insistUntilMillis)),
                timeoutMillis(),
                translated);
    }

    /** For a request that is safe to repeat as it stands. */
    public <Q> void change(Route<Q, ChangeResponse> route, Q request, Reply<ChangeResult> reply) {
        change(route, request, timeoutMillis(), reply);
    }

    private <Q> void change(Route<Q, ChangeResponse> route, Q request, long timeoutMillis, Reply<ChangeResult> reply) {
        Reply<ChangeResponse> translated = Reply.of(
                response -> reply.succeed(new ChangeResult(response.getWarningsList().stream()
                        .map(UserText::escape)
                        .toList())),
                failure -> reply.fail(
                        failure instanceof OutcomeUnknownException
                                ? new OutcomeUnknownException(
                                        failure.reason(),
                                        failure.getMessage()
                                                + " The change may have taken effect: look before you repeat it.")
                                : failure));
        call(
                route,
                request,
                response -> Optional.of(response.getFailure()).filter(failure -> response.hasFailure()),
                timeoutMillis,
                translated);
    }

    private <Q, R> void call(
            Route<Q, R> route,
            Q request,
            Function<R, Optional<Failure>> failureOf,
            long timeoutMillis,
            Reply<R> reply) {
        new AnyNodeCall<>(session, route, request, failureOf, reply).start(timeoutMillis);
    }

    private long timeoutMillis() {
        return session.options().apiTimeoutMillis();
    }

    private static boolean areValid(List<String> names, Reply<?> reply) {
        Optional<Refusal> problem = names.stream()
                .flatMap(name -> TopicName.problemWith(name).stream())
                .findFirst();
        problem.ifPresent(refusal -> reply.fail(new NotWrittenException(Reason.INVALID_TOPIC_NAME, refusal.message())));
        return problem.isEmpty();
    }

    private static Optional<Failure> failureOf(DescribeRequest request, DescribeResponse response) {
        if (response.hasFailure()) {
            return Optional.of(response.getFailure());
        }
        List<TopicInfo> topics = response.getMetadata().getTopicsList();
        if (topics.size() < request.getTopicsCount()) {
            return Optional.of(
                    Refusal.of(ErrorCode.UNAVAILABLE, "The node left a topic out of its answer. Check its log.")
                            .toProto());
        }
        return topics.stream()
                .filter(TopicInfo::hasFailure)
                .map(TopicInfo::getFailure)
                .findFirst();
    }

    private static Optional<Failure> staleness(DescribeResponse response) {
        return response.getMetadata().hasControllerId()
                ? Optional.empty()
                : Optional.of(Refusal.of(
                                ErrorCode.NO_QUORUM,
                                "There is no quorum. Start the nodes that are down, until most of the controllers run.")
                        .toProto());
    }
}
