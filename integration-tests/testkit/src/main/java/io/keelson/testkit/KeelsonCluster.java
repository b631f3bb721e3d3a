package io.keelson.testkit;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A real cluster on free loopback ports, for the SDK, for gRPC and for Kafka's clients. Register it with
 * {@code @RegisterExtension}: in a static field it serves the whole class, and is healed before each test, and in an
 * instance field each test gets a new one. Or call {@link #start} and {@link #close} yourself.
 *
 * <p>Its nodes are processes of their own, so they share no library with your tests, and they end when your JVM does.
 * Their ids count from 1. It needs Linux or macOS. Thread-safe: calls take turns.
 *
 * <p>A method that fails throws {@link IllegalStateException}, with the cause.
 */
public final class KeelsonCluster
        implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback, AutoCloseable {
    private final int nodeCount;
    private final Map<String, String> settings = new TreeMap<>();
    private @Nullable Session session;
    private @Nullable String startedFor;
    private List<String> addresses = List.of();
    private boolean isHarmed;

    private KeelsonCluster(int nodeCount) {
        this.nodeCount = nodeCount;
    }

    /** It starts soonest. Topics have one replica. */
    public static KeelsonCluster ofOneNode() {
        return new KeelsonCluster(1);
    }

    /** Topics have three replicas, and take writes with any one node away. */
    public static KeelsonCluster ofThreeNodes() {
        return new KeelsonCluster(3);
    }

    /** Gives every node this setting. Unless you set {@code auto.create.topics.enable}, topics are created on use. */
    public synchronized KeelsonCluster withSetting(String name, String value) {
        if (session != null) {
            throw new IllegalStateException("The cluster is running. Give its settings before it starts.");
        }
        settings.put(name, requireNonNull(value, name));
        return this;
    }

    /** Starts an empty cluster, and waits until it is healthy. */
    public synchronized KeelsonCluster start() {
        if (session != null) {
            throw new IllegalStateException("The cluster is running already.");
        }
        session = Session.open();
        try {
            addresses = List.of(ask(Order.START, withPairs(settings, nodeCount)).split(" ", -1));
        } catch (RuntimeException failure) {
            close();
            throw failure;
        }
        return this;
    }

    /** Every node's {@code host:port} for the SDK and for gRPC, with commas between. They stay across restarts. */
    public synchronized String bootstrapServers() {
        running();
        return addresses.get(0);
    }

    /** The same for Kafka's clients. */
    public synchronized String kafkaBootstrapServers() {
        running();
        return addresses.get(1);
    }

    public List<Integer> nodeIds() {
        return IntStream.rangeClosed(1, nodeCount).boxed().toList();
    }

    public void createTopic(String name, int partitions) {
        createTopic(name, partitions, Map.of());
    }

    /** Creates it with these topic settings, such as {@code cleanup.policy}. */
    public void createTopic(String name, int partitions, Map<String, String> topicSettings) {
        ask(Order.CREATE_TOPIC, withPairs(topicSettings, name, partitions));
    }

    /** The node that leads the partition. It waits until one does that is neither killed nor isolated. */
    public int leaderOf(String topic, int partition) {
        return Integer.parseInt(ask(Order.LEADER_OF, topic, partition));
    }

    /** Ends the node with SIGKILL. Its files stay. */
    public synchronized void kill(int nodeId) {
        harm(Order.KILL, nodeId);
    }

    /** Starts a node that was killed, or stops a running one cleanly and starts it. Returns once it listens. */
    public synchronized void restart(int nodeId) {
        harm(Order.RESTART, nodeId);
    }

    /** Silences the network between this node and the others, until {@link #heal}. Clients still reach it. */
    public synchronized void isolate(int nodeId) {
        harm(Order.ISOLATE, nodeId);
    }

    /** Mends the network, starts the nodes that are down, and waits until every partition is led and fully in sync. */
    public synchronized void heal() {
        ask(Order.HEAL);
        isHarmed = false;
    }

    /** What the node has logged so far. */
    public String logOf(int nodeId) {
        return ask(Order.LOG_OF, known(nodeId));
    }

    /** Kills the nodes, and deletes their files. */
    @Override
    public synchronized void close() {
        Session ending = session;
        session = null;
        startedFor = null;
        isHarmed = false;
        if (ending != null) {
            ending.close();
        }
    }

    @Override
    public synchronized void beforeAll(ExtensionContext context) {
        if (session == null) {
            start();
            startedFor = context.getUniqueId();
        }
    }

    @Override
    public synchronized void beforeEach(ExtensionContext context) {
        beforeAll(context);
        if (isHarmed) {
            heal();
        }
    }

    @Override
    public void afterEach(ExtensionContext context) {
        afterAll(context);
    }

    @Override
    public synchronized void afterAll(ExtensionContext context) {
        if (context.getUniqueId().equals(startedFor)) {
            close();
        }
    }

    private void harm(Order order, int nodeId) {
        isHarmed = true;
        ask(order, known(nodeId));
    }

    private int known(int nodeId) {
        if (!nodeIds().contains(nodeId)) {
            throw new IllegalArgumentException("There is no node %d. Give one of %s.".formatted(nodeId, nodeIds()));
        }
        return nodeId;
    }

    private synchronized String ask(Order order, Object... arguments) {
        return running().ask(order, Stream.of(arguments).map(String::valueOf).toList());
    }

    private Session running() {
        if (session == null) {
            throw new IllegalStateException(
                    "The cluster is not running. Mark its field with @RegisterExtension and use it inside"
                            + " a test, or call start.");
        }
        return session;
    }

    private static Object[] withPairs(Map<String, String> pairs, Object... first) {
        return Stream.concat(
                        Stream.of(first),
                        pairs.entrySet().stream().flatMap(pair -> Stream.of(pair.getKey(), pair.getValue())))
                .toArray();
    }
}
