package io.keelson.simulation;

import io.keelson.chaos.history.History;
import io.keelson.chaos.workload.ClientContext;
import io.keelson.client.ChangeResult;
import io.keelson.client.NewTopic;
import io.keelson.client.admin.AdminCore;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import io.keelson.client.session.SessionOptions;
import io.keelson.loop.Loop;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.NodeRegistration;
import io.keelson.quorum.image.Topic;
import io.keelson.settings.Settings;
import io.keelson.simulation.world.Host;
import io.keelson.simulation.world.Network;
import io.keelson.simulation.world.Program;
import io.keelson.simulation.world.Timeline;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Whole nodes and their clients, running the production code on one thread. Stories and random runs both use it, and in
 * both the watches check the cluster's invariants as it goes.
 */
public final class SimulatedCluster {
    private static final Logger LOG = LoggerFactory.getLogger(SimulatedCluster.class);

    /** How long anything may take once every fault is healed. A repair that failed before backs off for a minute. */
    public static final long PATIENCE_MILLIS = 90_000;

    private static final long LOOK_MILLIS = 250;

    private final SplittableRandom random;
    private final Timeline timeline = new Timeline();
    private final Network network;
    private final List<Machine> machines;
    private final ImageWatch metadata;
    private final RaftWatch raft = new RaftWatch(this::machineOn);
    private final PromiseWatch promise;
    private final History history = new History();
    private final List<Host> clientHosts = new ArrayList<>();

    /** The nodes are not started yet. */
    public SimulatedCluster(long seed, ClusterShape shape) {
        random = new SplittableRandom(seed);
        network = new Network(timeline, random.split(), random.nextBoolean() ? 512 : 32_768);
        machines = IntStream.rangeClosed(1, shape.nodes())
                .mapToObj(id -> new Machine(timeline, network, random.split(), shape.settingsOf(id)))
                .toList();
        metadata = new ImageWatch(machines);
        promise = new PromiseWatch(this::node, metadata);
        timeline.afterEachStep(metadata::check);
        network.tap(raft);
        network.tap(promise);
        network.tap(new CleanupWatch(timeline, metadata, history));
    }

    /** A cluster whose nodes are all up. */
    public static SimulatedCluster started(long seed, ClusterShape shape) {
        SimulatedCluster cluster = new SimulatedCluster(seed, shape);
        cluster.heal();
        cluster.runUntil("every node is up", cluster::isHealthy);
        return cluster;
    }

    public Timeline timeline() {
        return timeline;
    }

    public Network network() {
        return network;
    }

    public History history() {
        return history;
    }

    public List<Machine> nodes() {
        return machines;
    }

    public Machine node(int id) {
        return machines.get(id - 1);
    }

    public List<Host> clientHosts() {
        return clientHosts;
    }

    /** The newest metadata that any node has had. */
    public MetadataImage metadata() {
        return metadata.latest();
    }

    public Optional<Machine> controller() {
        return machines.stream()
                .filter(node -> node.view().controllerId().equals(OptionalInt.of(node.id())))
                .findFirst();
    }

    public long acknowledgedBatches() {
        return promise.acknowledgements();
    }

    public long partitionElections() {
        return metadata.elections();
    }

    public long raftElections() {
        return raft.termsWithALeader();
    }

    /** A counter's total over all runs of all nodes. */
    public long count(String counter) {
        return machines.stream().mapToLong(node -> node.count(counter)).sum();
    }

    public SimulatedPartition partition(String topic, int index) {
        return new SimulatedPartition(this, topic, index);
    }

    public List<SimulatedPartition> partitionsOf(String topic) {
        int count =
                metadata().topic(topic).map(found -> found.partitions().size()).orElse(0);
        return IntStream.range(0, count)
                .mapToObj(index -> partition(topic, index))
                .toList();
    }

    /** Creates a topic of one partition, and waits for its leader. */
    public SimulatedPartition createPartition(String topic, int replicas, int minInSync) {
        return createPartition(topic, replicas, minInSync, Map.of());
    }

    public SimulatedPartition createPartition(String topic, int replicas, int minInSync, Map<String, String> settings) {
        history.allowances().allow(topic, settings);
        NewTopic request = new NewTopic(topic, OptionalInt.of(1), OptionalInt.of(replicas), settings)
                .withSetting("min.insync.replicas", String.valueOf(minInSync));
        administer((admin, reply) -> admin.createTopic(request, reply));
        timeline.runFor(100);
        return partition(topic, 0);
    }

    /** Makes one change through the SDK, and waits for it to succeed. */
    public void administer(BiConsumer<AdminCore, Reply<ChangeResult>> change) {
        ask(change);
    }

    /** The same for any call. */
    <T> T ask(BiConsumer<AdminCore, Reply<T>> call) {
        return askOnSession((session, reply) -> call.accept(new AdminCore(session), reply));
    }

    <T> T askOnSession(BiConsumer<ClusterSession, Reply<T>> call) {
        ClientContext client = newClient("admin");
        ClusterSession session = openSession(client);
        AtomicReference<T> result = new AtomicReference<>();
        client.loop()
                .execute(() -> call.accept(session, Reply.of(result::set, failure -> {
                    throw new AssertionError("The call failed: " + failure);
                })));
        runUntil("the call is answered", () -> result.get() != null);
        client.loop().execute(session::close);
        return result.get();
    }

    /** A process on a client's machine. */
    public ClientContext newClient(String name) {
        Host host = network.addHost(name);
        if (!clientHosts.contains(host)) {
            clientHosts.add(host);
        }
        Program program = new Program(timeline, random.split(), host, fault -> {
            throw new AssertionError("Client " + name + " failed: " + fault, fault);
        });
        Loop loop = program.newLoop();
        return new ClientContext(
                loop,
                network.dialer(program, loop),
                random.split(),
                history,
                trouble -> LOG.info("held up: {}", trouble.message()));
    }

    /** Client settings that name every node, with these added. */
    public Settings clientSettings(Map<String, String> more) {
        SortedMap<String, String> given = new TreeMap<>(more);
        given.put(
                "bootstrap.servers",
                machines.stream().map(node -> node.clientAddress().toString()).collect(Collectors.joining(",")));
        return new Settings(given);
    }

    public ClusterSession openSession(ClientContext client) {
        return new ClusterSession(
                client.loop(),
                client.dialer(),
                client.random(),
                SessionOptions.from(clientSettings(Map.of())),
                client.troubles());
    }

    /** Cuts both directions between the two. */
    public void separate(Host one, Host other) {
        network.cut(one, other);
        network.cut(other, one);
    }

    /** Cuts the node off from every other node. Clients still reach it. */
    public void isolate(Machine node) {
        machines.stream().filter(other -> other != node).forEach(other -> separate(node.host(), other.host()));
    }

    /** Call this before damaging a node's disk, so that its losses are not held against it. */
    public Machine sacrifice(Machine node) {
        promise.excuse(node);
        node.expectDiskErrors();
        return node;
    }

    /** Gives the partition a leader without waiting for its absent replicas. */
    public void electUncleanly(SimulatedPartition partition) {
        metadata.expectUncleanElection();
        administer((admin, reply) -> admin.electUncleanLeader(partition.name(), reply));
    }

    /** Ends every fault, and starts the nodes that are down. */
    public void heal() {
        network.heal();
        machines.forEach(Machine::heal);
    }

    /** Whether every node is up and knows the latest metadata, by which every replica is in sync. */
    public boolean isHealthy() {
        MetadataImage image = metadata();
        return machines.stream()
                        .allMatch(node -> node.view().nodeEpoch().isPresent()
                                && node.view().controllerId().isPresent()
                                && node.view().image().offset() == image.offset()
                                && !image.nodes().get(node.id()).fenced())
                && image.topicsById().values().stream()
                        .flatMap(topic -> topic.partitions().stream())
                        .allMatch(state -> state.hasLeader()
                                && state.move().isEmpty()
                                && state.isr().size() == state.replicas().size());
    }

    public void runFor(long millis) {
        timeline.runFor(millis);
    }

    public void runUntil(String what, BooleanSupplier condition) {
        runUntil(what, PATIENCE_MILLIS, condition);
    }

    public void runUntil(String what, long limitMillis, BooleanSupplier condition) {
        if (!timeline.runUntil(limitMillis, condition)) {
            throw stuck(what, limitMillis);
        }
    }

    /** For a condition that reads files, and is too slow to try every millisecond. */
    public void runUntilSeen(String what, BooleanSupplier condition) {
        long deadlineMillis = timeline.nowMillis() + PATIENCE_MILLIS;
        while (timeline.nowMillis() < deadlineMillis) {
            if (condition.getAsBoolean()) {
                return;
            }
            runFor(LOOK_MILLIS);
        }
        throw stuck(what, PATIENCE_MILLIS);
    }

    private AssertionError stuck(String what, long millis) {
        return new AssertionError(
                "Stuck: it is still not so after %d ms that %s.%n%s".formatted(millis, what, describe()));
    }

    private String describe() {
        StringJoiner lines = new StringJoiner("\n");
        for (Machine node : machines) {
            lines.add("%s: running %s, metadata offset %d, controller %s, voters %s, fenced %s"
                    .formatted(
                            node,
                            node.isRunning(),
                            node.view().image().offset(),
                            node.view().controllerId(),
                            node.view().voters(),
                            metadata().node(node.id()).map(NodeRegistration::fenced)));
        }
        for (Topic topic : metadata().topicsByName().values()) {
            partitionsOf(topic.name())
                    .forEach(partition ->
                            lines.add(partition + ": " + partition.state() + " " + partition.storedLogs()));
        }
        return lines.toString();
    }

    private Machine machineOn(Host host) {
        return machines.stream().filter(node -> node.host() == host).findFirst().orElseThrow();
    }
}
