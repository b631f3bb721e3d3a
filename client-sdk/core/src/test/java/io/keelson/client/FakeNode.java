package io.keelson.client;

import io.keelson.batch.BatchValidator;
import io.keelson.batch.RecordBatch;
import io.keelson.loop.Alarm;
import io.keelson.model.Address;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.DescribeResponse;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Failure;
import io.keelson.proto.v1.FetchPacing;
import io.keelson.proto.v1.FetchRequest;
import io.keelson.proto.v1.FetchResponse;
import io.keelson.proto.v1.FetchResult;
import io.keelson.proto.v1.FollowerStorage;
import io.keelson.proto.v1.ListOffsetsResponse;
import io.keelson.proto.v1.Metadata;
import io.keelson.proto.v1.NewProducerIdResponse;
import io.keelson.proto.v1.OffsetAnswer;
import io.keelson.proto.v1.OffsetQuery;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.PartitionTrim;
import io.keelson.proto.v1.ProduceBatch;
import io.keelson.proto.v1.ProduceRequest;
import io.keelson.proto.v1.ProduceResponse;
import io.keelson.proto.v1.ProduceResult;
import io.keelson.proto.v1.StorageResponse;
import io.keelson.proto.v1.StorageResult;
import io.keelson.proto.v1.Subscribe;
import io.keelson.proto.v1.TrimResponse;
import io.keelson.proto.v1.TrimResult;
import io.keelson.proto.v1.WatchMetadataRequest;
import io.keelson.proto.v1.WatchMetadataResponse;
import io.keelson.wire.Closure;
import io.keelson.wire.Endpoint;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** One node of a {@link FakeCluster}: the wire contract, and no more. */
public final class FakeNode {
    /** What becomes of a batch that has reached its leader. */
    public enum Fate {
        ANSWER,
        ANSWER_LATE,
        REFUSE,
        REFUSE_FOR_GOOD,
        WRITE_AND_SAY_UNKNOWN,
        DROP_AND_SAY_UNKNOWN,
        WRITE_AND_SAY_NOTHING,
        WRITE_LATE_AND_SAY_UNKNOWN,
        WRITE_AND_BREAK
    }

    private static final long LATE_MILLIS = 300;

    public final Address address;

    /** What a node that is cut off from the rest goes on saying. */
    public Metadata staleView;

    public boolean vouchesForEnd = true;

    /** Where the next subscription that names an epoch is told that the log has diverged. */
    public Long divergesAt;

    /** Runs as each request of a fetch stream arrives. */
    public Runnable beforeFetch = () -> {};

    public final List<Subscribe> subscriptions = new ArrayList<>();
    public final List<ProduceRequest> frames = new ArrayList<>();
    public FetchPacing pacing;

    private final FakeCluster cluster;
    private final int id;
    private final Set<Runnable> watchers = new LinkedHashSet<>();
    private final Set<Runnable> fetchers = new LinkedHashSet<>();

    FakeNode(FakeCluster cluster, int id, Address address) {
        this.cluster = cluster;
        this.id = id;
        this.address = address;
    }

    public List<Endpoint<?, ?>> endpoints() {
        return List.of(
                stream(Route.WATCH_METADATA, WatchMetadataResponse.getDefaultInstance(), this::watch),
                stream(Route.PRODUCE, ProduceResponse.getDefaultInstance(), link -> request -> produce(request, link)),
                stream(Route.FETCH, FetchResponse.getDefaultInstance(), this::fetch),
                unary(
                        Route.LIST_OFFSETS,
                        request -> ListOffsetsResponse.newBuilder()
                                .addAllAnswers(request.getQueriesList().stream()
                                        .map(this::find)
                                        .toList())
                                .build()),
                unary(
                        Route.NEW_PRODUCER_ID,
                        request -> NewProducerIdResponse.newBuilder()
                                .setProducerId(cluster.nextProducerId++)
                                .build()),
                unary(
                        Route.DESCRIBE,
                        request -> DescribeResponse.newBuilder()
                                .setMetadata(cluster.metadata(
                                        request.getAllTopics() ? cluster.topics.keySet() : request.getTopicsList()))
                                .build()),
                unary(
                        Route.TRIM,
                        request -> TrimResponse.newBuilder()
                                .addAllResults(request.getPartitionsList().stream()
                                        .map(this::trim)
                                        .toList())
                                .build()),
                unary(Route.COMPACT, request -> describe(request.getPartitionsList(), true)),
                unary(Route.DESCRIBE_STORAGE, request -> describe(request.getPartitionsList(), false)),
                unary(Route.CREATE_TOPIC, request -> change(() -> create(request))),
                unary(
                        Route.ALTER_TOPIC,
                        request -> change(() -> ChangeResponse.newBuilder()
                                .addWarnings(request.getPartitions() + " " + request.getSetMap() + " "
                                        + request.getResetList()))),
                unary(
                        Route.ELECT_LEADER,
                        request -> change(() -> {
                            cluster.elect(cluster.partition(request.getTopic(), request.getPartitions(0)), id);
                            return ChangeResponse.newBuilder();
                        })),
                unary(
                        Route.DELETE_TOPIC,
                        request -> change(() -> {
                            cluster.topics
                                    .values()
                                    .removeIf(topic -> topic.id().toProto().equals(request.getId()));
                            return ChangeResponse.newBuilder();
                        })));
    }

    void pushMetadata() {
        watchers.forEach(Runnable::run);
    }

    void pushRecords() {
        fetchers.forEach(Runnable::run);
    }

    private Consumer<WatchMetadataRequest> watch(Link<WatchMetadataResponse> link) {
        List<String> names = new ArrayList<>();
        Runnable push = () -> link.send(WatchMetadataResponse.newBuilder()
                .setMetadata(staleView != null ? staleView : cluster.metadata(names))
                .build());
        return request -> {
            names.clear();
            names.addAll(request.getTopicsList());
            watchers.add(push);
            push.run();
        };
    }

    private ChangeResponse change(Supplier<ChangeResponse.Builder> effect) {
        Optional<ErrorCode> failure =
                cluster.hasQuorum && staleView == null ? cluster.changeFailure.get() : Optional.of(ErrorCode.NO_QUORUM);
        ChangeResponse.Builder response = failure.orElse(ErrorCode.OUTCOME_UNKNOWN) == ErrorCode.OUTCOME_UNKNOWN
                ? effect.get()
                : ChangeResponse.newBuilder();
        failure.map(FakeCluster::failure).ifPresent(response::setFailure);
        return response.build();
    }

    private ChangeResponse.Builder create(CreateTopicRequest request) {
        TopicId topicId = TopicId.from(request.getId());
        FakeCluster.Topic topic = cluster.topics.containsKey(request.getName())
                ? cluster.topics.get(request.getName())
                : cluster.create(request.getName(), topicId, Math.max(1, request.getPartitions()));
        return topic.id().equals(topicId)
                ? ChangeResponse.newBuilder()
                : ChangeResponse.newBuilder().setFailure(FakeCluster.failure(ErrorCode.TOPIC_EXISTS));
    }

    private void produce(ProduceRequest request, Link<ProduceResponse> link) {
        frames.add(request);
        for (ProduceBatch sent : request.getBatchesList()) {
            Consumer<ProduceResult.Builder> answer = result -> link.send(ProduceResponse.newBuilder()
                    .addResults(result.setTag(sent.getTag()))
                    .build());
            RecordBatch batch = BatchValidator.validate(
                    ByteBuffer.wrap(sent.getBatch().toByteArray()), cluster.maxMessageBytes, false);
            cluster.ledBy(id, sent.getPartition())
                    .ifPresentOrElse(
                            partition -> write(partition, batch, answer, link),
                            () -> answer.accept(FakePartition.refuse(ErrorCode.NOT_LEADER)));
        }
        pushRecords();
    }

    private void write(
            FakePartition partition, RecordBatch batch, Consumer<ProduceResult.Builder> answer, Link<?> link) {
        cluster.received.add(batch);
        Fate fate = cluster.fate.apply(batch);
        switch (fate) {
            case ANSWER -> answer.accept(partition.admit(batch));
            case ANSWER_LATE -> {
                ProduceResult.Builder result = partition.admit(batch);
                cluster.loop.schedule(LATE_MILLIS, () -> answer.accept(result));
            }
            case REFUSE -> answer.accept(FakePartition.refuse(ErrorCode.NOT_ENOUGH_REPLICAS));
            case REFUSE_FOR_GOOD -> answer.accept(FakePartition.refuse(ErrorCode.INVALID_BATCH));
            case WRITE_AND_SAY_NOTHING -> partition.admit(batch);
            case WRITE_AND_BREAK -> {
                partition.admit(batch);
                link.abort("broken on purpose");
            }
            default -> {
                if (fate == Fate.WRITE_AND_SAY_UNKNOWN) {
                    partition.admit(batch);
                } else if (fate == Fate.WRITE_LATE_AND_SAY_UNKNOWN) {
                    cluster.loop.schedule(LATE_MILLIS, () -> partition.admit(batch));
                }
                answer.accept(FakePartition.refuse(ErrorCode.OUTCOME_UNKNOWN));
            }
        }
    }

    private Optional<Failure> objectionTo(PartitionRef ref) {
        return cluster.ledBy(id, ref)
                .map(partition -> Optional.ofNullable(partition.storageFailure))
                .orElse(Optional.of(ErrorCode.NOT_LEADER))
                .map(FakeCluster::failure);
    }

    private TrimResult trim(PartitionTrim trim) {
        Optional<Failure> failure = objectionTo(trim.getPartition());
        if (failure.isPresent()) {
            return TrimResult.newBuilder().setFailure(failure.get()).build();
        }
        FakePartition partition = cluster.ledBy(id, trim.getPartition()).orElseThrow();
        if (trim.getOffset() > partition.endOffset()) {
            return TrimResult.newBuilder()
                    .setFailure(FakeCluster.failure(ErrorCode.OFFSET_OUT_OF_RANGE))
                    .build();
        }
        partition.startOffset = Math.max(partition.startOffset, trim.getOffset());
        return TrimResult.newBuilder().setLogStartOffset(partition.startOffset).build();
    }

    /** Each partition has two silent followers: node 8 in sync, and node 9 not. */
    private StorageResponse describe(List<PartitionRef> refs, boolean compacts) {
        StorageResponse.Builder response = StorageResponse.newBuilder();
        for (PartitionRef ref : refs) {
            StorageResult.Builder result = response.addResultsBuilder();
            objectionTo(ref)
                    .ifPresentOrElse(
                            result::setFailure,
                            () -> result.getStorageBuilder()
                                    .setLeader(id)
                                    .setCompactionTargetOffset(
                                            compacts
                                                    ? cluster.ledBy(id, ref)
                                                            .orElseThrow()
                                                            .endOffset()
                                                    : 0)
                                    .addFollowers(FollowerStorage.newBuilder()
                                            .setNodeId(8)
                                            .setInSync(true))
                                    .addFollowers(FollowerStorage.newBuilder().setNodeId(9)));
        }
        return response.build();
    }

    private OffsetAnswer find(OffsetQuery query) {
        OffsetAnswer.Builder answer = OffsetAnswer.newBuilder();
        FakePartition partition = cluster.ledBy(id, query.getPartition()).orElse(null);
        if (partition == null) {
            answer.setFailure(FakeCluster.failure(ErrorCode.NOT_LEADER));
        } else if (query.hasTimestampMillis()) {
            partition.log.stream()
                    .filter(batch -> batch.maxTimestampMillis() >= query.getTimestampMillis())
                    .findFirst()
                    .ifPresent(batch ->
                            answer.setOffset(batch.baseOffset()).setTimestampMillis(batch.maxTimestampMillis()));
        } else if (query.getBound() == OffsetQuery.Bound.EARLIEST) {
            answer.setOffset(partition.startOffset);
        } else if (vouchesForEnd) {
            answer.setOffset(partition.endOffset());
        } else {
            answer.setFailure(FakeCluster.failure(ErrorCode.LEADER_NOT_READY))
                    .setKnownHighWatermark(partition.endOffset());
        }
        return answer.build();
    }

    private Consumer<FetchRequest> fetch(Link<FetchResponse> link) {
        Map<Long, Subscribe.Builder> open = new LinkedHashMap<>();
        Set<Long> greeted = new HashSet<>();
        Runnable push = () -> open.values()
                .removeIf(subscription -> !serve(subscription, greeted.add(subscription.getSubscription()), link));
        fetchers.add(push);
        return request -> {
            beforeFetch.run();
            pacing = request.hasPacing() ? request.getPacing() : pacing;
            request.getUnsubscribeList().forEach(open::remove);
            subscriptions.addAll(request.getSubscribeList());
            request.getSubscribeList()
                    .forEach(subscribe -> open.put(subscribe.getSubscription(), subscribe.toBuilder()));
            request.getCreditsList()
                    .forEach(credit -> open.computeIfPresent(
                            credit.getSubscription(),
                            (key, subscription) ->
                                    subscription.setCreditBytes(subscription.getCreditBytes() + credit.getBytes())));
            push.run();
        };
    }

    /** Sends what is due, and returns whether the subscription goes on. */
    private boolean serve(Subscribe.Builder subscription, boolean isFirst, Link<FetchResponse> link) {
        FetchResult.Builder result = FetchResult.newBuilder().setSubscription(subscription.getSubscription());
        FakePartition partition = cluster.ledBy(id, subscription.getPartition()).orElse(null);
        if (partition == null) {
            result.setFailure(FakeCluster.failure(ErrorCode.NOT_LEADER));
        } else if (divergesAt != null && subscription.hasLastEpoch()) {
            result.setFailure(FakeCluster.failure(ErrorCode.LOG_DIVERGED)).setNextOffset(divergesAt);
        } else if (subscription.getOffset() < partition.startOffset
                || subscription.getOffset() > partition.endOffset()) {
            result.setFailure(FakeCluster.failure(ErrorCode.OFFSET_OUT_OF_RANGE));
        } else {
            for (RecordBatch batch : partition.log) {
                if (batch.endOffset() > subscription.getOffset() && subscription.getCreditBytes() > 0) {
                    result.setBatches(result.getBatches().concat(batch.toByteString()));
                    subscription
                            .setOffset(batch.endOffset())
                            .setCreditBytes(subscription.getCreditBytes() - batch.sizeBytes());
                }
            }
            result.setNextOffset(subscription.getOffset())
                    .setHighWatermark(partition.endOffset())
                    .setLogStartOffset(partition.startOffset)
                    .setCompactedEndOffset(partition.compactedEndOffset)
                    .setTombstoneEndOffset(partition.tombstoneEndOffset);
        }
        if (isFirst || result.hasFailure() || !result.getBatches().isEmpty()) {
            link.send(FetchResponse.newBuilder().addResults(result).build());
        }
        return !result.hasFailure();
    }

    private <Q, R> Endpoint<Q, R> unary(Route<Q, R> route, Function<Q, R> answer) {
        return new Endpoint<>(
                route,
                List.of(cluster.loop),
                (loop, link) -> listener(
                        request -> {
                            link.send(answer.apply(request));
                            link.close();
                        },
                        Alarm.NONE));
    }

    private <Q, R> Endpoint<Q, R> stream(Route<Q, R> route, R heartbeat, Function<Link<R>, Consumer<Q>> serve) {
        return new Endpoint<>(
                route,
                List.of(cluster.loop),
                (loop, link) -> listener(serve.apply(link), loop.repeat(1000, () -> link.send(heartbeat))));
    }

    private static <Q> Link.Listener<Q> listener(Consumer<Q> onRequest, Alarm heartbeats) {
        return new Link.Listener<>() {
            @Override
            public void onMessage(Q request) {
                onRequest.accept(request);
            }

            @Override
            public void onClosed(Closure closure) {
                heartbeats.cancel();
            }
        };
    }
}
