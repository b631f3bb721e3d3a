package io.keelson.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.codahale.metrics.MetricRegistry;
import io.keelson.batch.Batches;
import io.keelson.broker.Node;
import io.keelson.broker.NodeConfig;
import io.keelson.broker.NodeEnvironment;
import io.keelson.log.disk.MemoryDisk;
import io.keelson.loop.ManualLoop;
import io.keelson.model.Address;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.DescribeRequest;
import io.keelson.proto.v1.DescribeResponse;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.ProduceBatch;
import io.keelson.proto.v1.ProduceRequest;
import io.keelson.proto.v1.ProduceResponse;
import io.keelson.proto.v1.ProduceResult;
import io.keelson.quorum.raft.MemoryRaftStore;
import io.keelson.settings.ListenerAddress;
import io.keelson.settings.NodeSettings;
import io.keelson.wire.Dialer;
import io.keelson.wire.ForwardingLink;
import io.keelson.wire.Link;
import io.keelson.wire.MemoryNetwork;
import io.keelson.wire.Route;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** A whole node with two data loops, on a manual clock and a disk and a network in memory. Node 1 is the only voter. */
final class TestNode {
    static final long PATIENCE_MILLIS = 20_000;

    final ManualLoop loop;
    final MemoryDisk disk = new MemoryDisk();
    private final MemoryNetwork network;
    private final MemoryRaftStore raftStore = new MemoryRaftStore();
    private final Random random;
    private final NodeConfig config;
    private final List<Runnable> heldDiskWork = new ArrayList<>();
    private MetricRegistry metrics;
    private Node node;
    private boolean isDiskHeld;
    private Predicate<Object> isLost = message -> false;

    TestNode(Map<String, String> settings) {
        this(new ManualLoop(), settings);
    }

    private TestNode(ManualLoop loop, Map<String, String> settings) {
        this(1, loop, new MemoryNetwork(loop), settings);
    }

    private TestNode(int id, ManualLoop loop, MemoryNetwork network, Map<String, String> settings) {
        this.loop = loop;
        this.network = network;
        this.random = new Random(id);
        Map<String, String> all = new TreeMap<>(settings);
        all.put("node.id", String.valueOf(id));
        all.put("data.dir", "data");
        all.put("controller.quorum.voters", "1@node1:2");
        all.put("listeners", "CLIENT://node%d:1,PEER://node%d:2".formatted(id, id));
        this.config = new NodeConfig(NodeSettings.CATALOG.parse(all), Path.of("/"));
        start();
    }

    TestNode startSecondNode() {
        return new TestNode(2, loop, network, Map.of());
    }

    void start() {
        metrics = new MetricRegistry();
        node = new Node(
                config,
                new NodeEnvironment(
                        newLane(),
                        List.of(newLane(), newLane()),
                        disk,
                        this::onDisk,
                        loop,
                        (folder, raft) -> raftStore,
                        random,
                        metrics));
        network.listen(config.listener(ListenerAddress.Name.PEER), node.peerEndpoints());
        network.listen(config.listener(ListenerAddress.Name.CLIENT), ClientApi.endpoints(node.brokers()));
        node.start();
        await("the node registers", () -> node.view().nodeEpoch().isPresent());
        loop.advance(100);
    }

    /** The listeners stay open, as a server's do until its node has stopped. */
    void stop() {
        AtomicBoolean stopped = new AtomicBoolean();
        node.stop(() -> stopped.set(true));
        await("the node stops", stopped::get);
    }

    void holdDisk() {
        isDiskHeld = true;
    }

    void releaseDisk() {
        isDiskHeld = false;
        heldDiskWork.forEach(loop::execute);
        heldDiskWork.clear();
    }

    /** From now on, these messages to other nodes never arrive. */
    void lose(Predicate<Object> messages) {
        isLost = messages;
    }

    void await(String what, BooleanSupplier condition) {
        loop.runUntil(what, PATIENCE_MILLIS, condition);
    }

    <Q, R> Client<Q, R> dial(Route<Q, R> route) {
        return new Client<>(
                network.dialer(new Address("client", 1)), config.listener(ListenerAddress.Name.CLIENT), route);
    }

    <Q, R> R call(Route<Q, R> route, Q request) {
        Client<Q, R> client = dial(route);
        client.link.send(request);
        await("an answer from " + route, () -> !client.received.isEmpty());
        return client.received.get(0);
    }

    /** Returns the topic's first partition. */
    PartitionRef createTopic(String name, int partitions) {
        ChangeResponse created = call(
                Route.CREATE_TOPIC,
                CreateTopicRequest.newBuilder()
                        .setName(name)
                        .setPartitions(partitions)
                        .build());
        assertThat(created.hasFailure()).as("%s", created).isFalse();
        return firstPartitionOf(name);
    }

    PartitionRef firstPartitionOf(String name) {
        DescribeResponse described = call(
                Route.DESCRIBE, DescribeRequest.newBuilder().addTopics(name).build());
        return PartitionRef.newBuilder()
                .setTopicId(described.getMetadata().getTopics(0).getId())
                .build();
    }

    /** Writes a batch for each value, and returns when all are acknowledged. */
    void write(PartitionRef partition, List<String> values) {
        Client<ProduceRequest, ProduceResponse> producer = dial(Route.PRODUCE);
        values.forEach(value -> producer.link.send(writeOf(partition, value)));
        await("the results", () -> producer.all(ProduceResponse::getResultsList).size() == values.size());
        assertThat(producer.all(ProduceResponse::getResultsList)).noneMatch(ProduceResult::hasFailure);
        producer.link.close();
    }

    static ProduceRequest writeOf(PartitionRef partition, String value) {
        return ProduceRequest.newBuilder()
                .addBatches(ProduceBatch.newBuilder()
                        .setPartition(partition)
                        .setBatch(Batches.of(value).toByteString()))
                .build();
    }

    Object gauge(String name) {
        return metrics.getGauges().get(name).getValue();
    }

    long produceBytes() {
        return metrics.counter("broker.produce.queued.bytes").getCount();
    }

    long fetchBytes() {
        return metrics.counter("broker.fetch.queued.bytes").getCount();
    }

    private void onDisk(Runnable work) {
        if (isDiskHeld) {
            heldDiskWork.add(work);
        } else {
            loop.execute(work);
        }
    }

    private NodeEnvironment.Lane newLane() {
        Dialer dialer = network.dialer(config.listener(ListenerAddress.Name.PEER));
        return new NodeEnvironment.Lane(new WatchedLoop(loop), new Dialer() {
            @Override
            public <Q, R> Link<Q> dial(Address address, Route<Q, R> route, Link.Listener<R> listener) {
                return new LossyLink<>(dialer.dial(address, route, listener));
            }
        });
    }

    private final class LossyLink<T> extends ForwardingLink<T> {
        private final Link<T> link;

        LossyLink(Link<T> link) {
            this.link = link;
        }

        @Override
        public void send(T message) {
            if (!isLost.test(message)) {
                link.send(message);
            }
        }

        @Override
        protected Link<T> delegate() {
            return link;
        }
    }
}
