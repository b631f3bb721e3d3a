package io.keelson.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.BatchBuilder;
import io.keelson.batch.Batches;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.chaos.workload.ClientContext;
import io.keelson.client.StorageDescription;
import io.keelson.client.TopicPartition;
import io.keelson.model.PartitionId;
import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Failure;
import io.keelson.proto.v1.FetchRequest;
import io.keelson.proto.v1.FetchResponse;
import io.keelson.proto.v1.FetchResult;
import io.keelson.proto.v1.Isolation;
import io.keelson.proto.v1.ListOffsetsRequest;
import io.keelson.proto.v1.ListOffsetsResponse;
import io.keelson.proto.v1.MoveReplicasRequest;
import io.keelson.proto.v1.OffsetAnswer;
import io.keelson.proto.v1.OffsetQuery;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.PartitionTarget;
import io.keelson.proto.v1.ProduceBatch;
import io.keelson.proto.v1.ProduceRequest;
import io.keelson.proto.v1.ProduceResponse;
import io.keelson.proto.v1.ProduceResult;
import io.keelson.proto.v1.Subscribe;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.image.Topic;
import io.keelson.wire.Closure;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One partition of a simulated cluster: what the metadata and the disks say of it, and single requests to its nodes.
 */
public final class SimulatedPartition {
    private static final long REQUEST_TIMEOUT_MILLIS = 60_000;

    private final SimulatedCluster cluster;
    private final String topic;
    private final int index;

    /** A request that has been sent, and its answer once that has come. */
    public static final class Pending<T> {
        private final SimulatedCluster cluster;
        private T answer;

        Pending(SimulatedCluster cluster) {
            this.cluster = cluster;
        }

        public boolean isAnswered() {
            return answer != null;
        }

        public T await() {
            cluster.runUntil("the request is answered", this::isAnswered);
            return answer;
        }
    }

    SimulatedPartition(SimulatedCluster cluster, String topic, int index) {
        this.cluster = cluster;
        this.topic = topic;
        this.index = index;
    }

    public TopicPartition name() {
        return new TopicPartition(topic, index);
    }

    public PartitionState state() {
        return topic().partitions().get(index);
    }

    public Machine leader() {
        return cluster.node(state().leader());
    }

    public List<Machine> replicas() {
        return state().replicas().stream().map(cluster::node).toList();
    }

    public List<Machine> followers() {
        return replicas().stream().filter(node -> node.id() != state().leader()).toList();
    }

    public boolean hasLeaderOtherThan(Machine node) {
        return state().hasLeader() && state().leader() != node.id();
    }

    public boolean isInSync(Machine node) {
        return state().isInSync(node.id());
    }

    public ReplicaFiles filesOn(Machine node) {
        return new ReplicaFiles(node, topic(), index);
    }

    /** The values that the node holds durably. */
    public List<String> logOn(Machine node) {
        return Batches.valuesOf(filesOn(node).durableBatches());
    }

    /** The logs of the replicas that are intact. */
    public List<ReplicaFiles.Stored> storedLogs() {
        return replicas().stream()
                .flatMap(node -> filesOn(node).stored().stream())
                .toList();
    }

    /** Whether all are intact and end alike. Those that no clean-up has touched must hold the same bytes. */
    public boolean replicasAgree() {
        List<ReplicaFiles.Stored> logs = storedLogs();
        return endAlike(logs)
                && (cluster.history().allowances().compacts(name())
                        || logs.stream().anyMatch(log -> log.startOffset() > 0)
                        || areAlike(
                                replicas().stream().map(node -> filesOn(node).contents())));
    }

    public boolean replicasEndAlike() {
        return endAlike(storedLogs());
    }

    private boolean endAlike(List<ReplicaFiles.Stored> logs) {
        return logs.size() == replicas().size()
                && areAlike(logs.stream().map(log -> List.of(log.endOffset(), log.epochs())));
    }

    private static boolean areAlike(Stream<?> things) {
        return things.distinct().count() == 1;
    }

    /** Writes through whoever leads, trying again only after a refusal, and returns the offset. */
    public long produceAndAwaitAck(String value) {
        return produceAndAwaitAck(Batches.of(value));
    }

    /** The same, but a batch that has a producer is safe to repeat whatever came of it. */
    public long produceAndAwaitAck(RecordBatch batch) {
        long deadline = cluster.timeline().nowMillis() + SimulatedCluster.PATIENCE_MILLIS;
        while (true) {
            cluster.runUntil(this + " has a leader that runs", () -> state().hasLeader() && leader().isRunning());
            ProduceResult result = produceOnceVia(leader(), batch).await();
            if (result.hasBaseOffset()) {
                return result.getBaseOffset();
            }
            if ((result.getFailure().getCode() == ErrorCode.OUTCOME_UNKNOWN && !batch.hasProducer())
                    || cluster.timeline().nowMillis() > deadline) {
                throw new AssertionError("Could not write " + batch + ": " + result.getFailure());
            }
            cluster.runFor(20);
        }
    }

    /** One attempt with {@code acks=all}. A stream that ends first counts as an unknown outcome. */
    public Pending<ProduceResult> produceOnceVia(Machine node, RecordBatch batch) {
        return produceOnceVia(node, batch, "");
    }

    Pending<ProduceResult> produceOnceVia(Machine node, RecordBatch batch, String transactionalId) {
        ProduceRequest request = ProduceRequest.newBuilder()
                .setAcks(Acks.ACKS_ALL)
                .setTransactionalId(transactionalId)
                .addBatches(ProduceBatch.newBuilder().setPartition(ref()).setBatch(batch.toByteString()))
                .build();
        Failure unknown =
                Failure.newBuilder().setCode(ErrorCode.OUTCOME_UNKNOWN).build();
        return ask(
                node,
                Route.PRODUCE,
                request,
                ProduceResponse::getResultsList,
                ProduceResult.newBuilder().setFailure(unknown).build());
    }

    /** A null value deletes the key. */
    public long put(String key, String value) {
        return produceAndAwaitAck(new BatchBuilder(128)
                .add(
                        Batches.TIMESTAMP_MILLIS,
                        key.getBytes(UTF_8),
                        value == null ? null : value.getBytes(UTF_8),
                        List.of())
                .build(Compression.NONE));
    }

    /** Begins a move, or with no nodes cancels one. */
    public void moveTo(List<Machine> nodes) {
        MoveReplicasRequest request = MoveReplicasRequest.newBuilder()
                .setTopic(topic)
                .addPartitions(PartitionTarget.newBuilder()
                        .setPartition(index)
                        .addAllNodes(nodes.stream().map(Machine::id).toList()))
                .build();
        cluster.administer((admin, reply) -> admin.change(Route.MOVE_REPLICAS, request, reply));
    }

    public void awaitMove() {
        cluster.runUntil(this + " has moved", () -> state().move().isEmpty());
    }

    public void trim(long offset) {
        cluster.<Map<TopicPartition, Long>>ask((admin, reply) -> admin.trim(Map.of(name(), offset), reply));
    }

    /** Waits until the replicas that are in sync have compacted everything. */
    public void compact() {
        cluster.<List<StorageDescription>>ask((admin, reply) -> admin.compact(List.of(name()), reply));
        cluster.runUntilSeen(
                this + " is compacted",
                () -> replicas().stream()
                        .filter(this::isInSync)
                        .map(this::storedOn)
                        .allMatch(log -> log.compactedEndOffset() == log.endOffset()));
    }

    public StorageDescription describeStorage() {
        return cluster.<List<StorageDescription>>ask((admin, reply) -> admin.describeStorage(List.of(name()), reply))
                .get(0);
    }

    public ReplicaFiles.Stored storedOn(Machine node) {
        return filesOn(node).stored().orElseThrow();
    }

    /** Restarts the other replicas, so that this one leads. It needs controllers that are not among them. */
    public void handOverTo(Machine node) {
        cluster.runUntil("all are in sync", cluster::isHealthy);
        List<Machine> others =
                replicas().stream().filter(other -> other != node).toList();
        others.forEach(Machine::kill);
        cluster.runUntil(node + " leads", () -> state().leader() == node.id());
        others.forEach(Machine::start);
        cluster.runUntil("all are in sync again", cluster::isHealthy);
        cluster.runFor(100);
    }

    public OffsetAnswer latestOffsetVia(Machine node) {
        ListOffsetsRequest request = ListOffsetsRequest.newBuilder()
                .addQueries(OffsetQuery.newBuilder().setPartition(ref()))
                .build();
        return ask(
                        node,
                        Route.LIST_OFFSETS,
                        request,
                        ListOffsetsResponse::getAnswersList,
                        OffsetAnswer.getDefaultInstance())
                .await();
    }

    /** The first result of a subscription. */
    public FetchResult fetchVia(Machine node, long offset, OptionalInt lastEpoch) {
        Subscribe.Builder subscribe =
                Subscribe.newBuilder().setPartition(ref()).setOffset(offset).setCreditBytes(1 << 20);
        lastEpoch.ifPresent(subscribe::setLastEpoch);
        return fetchVia(node, subscribe);
    }

    /** The values that the leader serves below the stable offset. */
    public List<String> readCommitted() {
        List<String> values = new ArrayList<>();
        FetchResult result = FetchResult.getDefaultInstance();
        do {
            result = fetchVia(
                    leader(),
                    Subscribe.newBuilder()
                            .setPartition(ref())
                            .setOffset(result.getNextOffset())
                            .setIsolation(Isolation.READ_COMMITTED)
                            .setCreditBytes(1 << 20));
            values.addAll(valuesIn(result));
        } while (result.getNextOffset() < result.getLastStableOffset());
        return values;
    }

    private static List<String> valuesIn(FetchResult result) {
        assertThat(result.hasFailure()).as("refused: %s", result.getFailure()).isFalse();
        return Batches.valuesOf(RecordBatch.split(result.getBatches().asReadOnlyByteBuffer()));
    }

    private FetchResult fetchVia(Machine node, Subscribe.Builder subscribe) {
        FetchRequest request = FetchRequest.newBuilder().addSubscribe(subscribe).build();
        return ask(node, Route.FETCH, request, FetchResponse::getResultsList, FetchResult.getDefaultInstance())
                .await();
    }

    /** All that the node serves from the start of the log. */
    public List<String> readVia(Machine node) {
        List<String> values = new ArrayList<>();
        FetchResult result;
        do {
            result = fetchVia(node, values.size(), OptionalInt.empty());
            values.addAll(valuesIn(result));
        } while (result.getNextOffset() < result.getHighWatermark());
        return values;
    }

    private <Q, R, T> Pending<T> ask(
            Machine node, Route<Q, R> route, Q request, Function<R, List<T>> answers, T ifClosed) {
        Pending<T> pending = new Pending<>(cluster);
        ClientContext client = cluster.newClient("client");
        client.loop().execute(() -> {
            AtomicReference<Link<Q>> link = new AtomicReference<>();
            Consumer<T> finish = answer -> {
                pending.answer = pending.isAnswered() ? pending.answer : answer;
                link.get().close();
            };
            link.set(client.dialer().dial(node.clientAddress(), route, new Link.Listener<>() {
                @Override
                public void onMessage(R reply) {
                    answers.apply(reply).stream().findFirst().ifPresent(finish);
                }

                @Override
                public void onClosed(Closure closure) {
                    finish.accept(ifClosed);
                }
            }));
            link.get().send(request);
            client.loop().schedule(REQUEST_TIMEOUT_MILLIS, () -> finish.accept(ifClosed));
        });
        return pending;
    }

    private Topic topic() {
        return cluster.metadata().topic(topic).orElseThrow();
    }

    PartitionRef ref() {
        return new PartitionId(topic().id(), index).toProto();
    }

    @Override
    public String toString() {
        return topic + "-" + index;
    }
}
