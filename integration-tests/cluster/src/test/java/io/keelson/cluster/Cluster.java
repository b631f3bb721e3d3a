package io.keelson.cluster;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.Admin;
import io.keelson.client.ClusterDescription;
import io.keelson.client.Consumer;
import io.keelson.client.ConsumerBuilder;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.Deserializers;
import io.keelson.client.IsolationLevel;
import io.keelson.client.KeelsonException;
import io.keelson.client.NewTopic;
import io.keelson.client.NodeDescription;
import io.keelson.client.OffsetReset;
import io.keelson.client.PartitionDescription;
import io.keelson.client.Producer;
import io.keelson.client.ProducerBuilder;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Serializers;
import io.keelson.client.TopicPartition;
import io.keelson.dev.DevLayout;
import io.keelson.dev.DevNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Nodes as real processes on free loopback ports, which a test can kill and start again. Ids count from 1. */
public final class Cluster implements AutoCloseable {
    /** The JVM option for a measurement, which gives the nodes the optimizing compiler back. */
    public static final String FULL_SPEED = "-XX:TieredStopAtLevel=4";

    /** The optimizing compiler would only compete with the test for the processors. */
    private static final List<String> JVM_OPTIONS =
            List.of("-XX:TieredStopAtLevel=1", "-Djava.rmi.server.hostname=127.0.0.1");

    private final Sandbox sandbox;
    private final DevLayout layout;
    private final Map<Integer, Run> processes = new TreeMap<>();
    private final List<Run> lives = new ArrayList<>();
    private Map<String, String> clientSettings = Map.of();
    private final Set<Integer> forgotten = new HashSet<>();
    private Admin admin;

    private Cluster(Sandbox sandbox, DevLayout layout) {
        this.sandbox = sandbox;
        this.layout = layout;
    }

    /** Writes the files of nodes that have both roles, and starts nothing. */
    public static Cluster configure(Sandbox sandbox, int nodeCount, Map<String, String> settings, String... jvmOptions)
            throws IOException {
        DevLayout layout = DevLayout.onFreePorts(sandbox.newFolder("cluster"), nodeCount);
        Map<String, String> all = new HashMap<>(Map.of("auto.create.topics.enable", "false"));
        all.putAll(settings);
        layout.prepare(
                all, Stream.concat(JVM_OPTIONS.stream(), Stream.of(jvmOptions)).toList());
        return new Cluster(sandbox, layout);
    }

    public static Cluster start(Sandbox sandbox, int nodeCount, Map<String, String> settings) throws IOException {
        return configure(sandbox, nodeCount, settings).startAll();
    }

    /** Starts the nodes that are not running, and waits until all is well. */
    public Cluster startAll() {
        ids().stream().filter(id -> !processes.containsKey(id)).forEach(this::start);
        awaitHealthy();
        return this;
    }

    public Run start(int id) {
        processes.put(id, sandbox.start("server", node(id).propertiesFile()));
        return process(id);
    }

    /** Sends SIGKILL to all of these before it waits for any. */
    public void kill(int... ids) {
        IntStream.of(ids).forEach(id -> process(id).handle().destroyForcibly());
        IntStream.of(ids).forEach(id -> processes.remove(id).kill());
    }

    /** The node has been decommissioned, and is no longer expected. */
    void forget(int id) {
        kill(id);
        forgotten.add(id);
    }

    public void terminate(int id) {
        processes.remove(id).terminate();
    }

    public void set(int id, String name, String value) throws IOException {
        Path file = node(id).propertiesFile();
        Stream<String> others = Files.readAllLines(file).stream().filter(line -> !line.startsWith(name + "="));
        Files.write(file, Stream.concat(others, Stream.of(name + "=" + value)).toList());
    }

    public List<Integer> ids() {
        return layout.nodes().stream()
                .map(DevNode::id)
                .filter(id -> !forgotten.contains(id))
                .toList();
    }

    public DevNode node(int id) {
        return layout.nodes().get(id - 1);
    }

    public Run process(int id) {
        return processes.get(id);
    }

    /** What the nodes have logged, in this life and in earlier ones. */
    public List<String> logLines() {
        return lives.stream().flatMap(life -> life.err().lines()).toList();
    }

    /** Gives these settings to every client of the SDK that it makes from now on. */
    public void connectWith(Map<String, String> settings) {
        clientSettings = settings;
    }

    public String bootstrap() {
        return layout.bootstrap();
    }

    public Admin admin() {
        if (admin == null) {
            admin = Admin.builder(layout.bootstrap())
                    .setAll(clientSettings)
                    .apiTimeout(Duration.ofSeconds(15))
                    .build();
        }
        return admin;
    }

    public ProducerBuilder<String, String> producer() {
        return Producer.builder(layout.bootstrap(), Serializers.strings(), Serializers.strings())
                .setAll(clientSettings);
    }

    public ConsumerBuilder<String, String> consumer() {
        return Consumer.builder(layout.bootstrap(), Deserializers.strings(), Deserializers.strings())
                .setAll(clientSettings)
                .autoOffsetReset(OffsetReset.EARLIEST);
    }

    /** Starts a client command, whose words have single spaces between them. */
    public Run keelson(String command) {
        return sandbox.start(environment(), (Object[]) command.split(" "));
    }

    public Map<String, String> environment() {
        return Map.of("KEELSON_BOOTSTRAP", layout.bootstrap(), "LC_ALL", "C");
    }

    /** Starts an example from its source. */
    public Run example(Object... arguments) {
        return sandbox.startProgram(
                environment(),
                Stream.concat(Stream.of(Sandbox.CHECKOUT.resolve("client-sdk/examples/run")), Stream.of(arguments))
                        .toArray());
    }

    /** Returns the topic's first partition. */
    public TopicPartition create(NewTopic topic) {
        admin().createTopic(topic);
        return new TopicPartition(topic.name(), 0);
    }

    public PartitionDescription describe(TopicPartition partition) {
        return admin().describeTopic(partition.topic()).partitions().get(partition.partition());
    }

    public int leaderOf(TopicPartition partition) {
        return describe(partition).leader().orElseThrow();
    }

    /** Returns when all are acknowledged. */
    public void write(TopicPartition partition, String... values) {
        try (Producer<String, String> producer = producer().build()) {
            Stream.of(values)
                    .map(value -> producer.send(ProducerRecord.<String, String>of(partition.topic(), value)
                            .withPartition(partition.partition())))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }

    /** Every record that the partition has committed. */
    public List<ConsumerRecord<String, String>> read(TopicPartition partition) {
        return read(partition, IsolationLevel.READ_UNCOMMITTED);
    }

    List<ConsumerRecord<String, String>> read(TopicPartition partition, IsolationLevel isolation) {
        try (Consumer<String, String> consumer = consumer()
                .isolationLevel(isolation)
                .maxPollRecords(Integer.MAX_VALUE)
                .build()) {
            consumer.assign(List.of(partition));
            long endOffset =
                    consumer.endOffsets(List.of(partition)).get(partition).offset();
            List<ConsumerRecord<String, String>> records = new ArrayList<>();
            await("the end of " + partition).pollInterval(Duration.ofMillis(1)).until(() -> {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
                return consumer.position(partition).offset() >= endOffset;
            });
            return records;
        }
    }

    public List<String> values(TopicPartition partition) {
        return values(partition, IsolationLevel.READ_UNCOMMITTED);
    }

    public List<String> values(TopicPartition partition, IsolationLevel isolation) {
        return read(partition, isolation).stream().map(ConsumerRecord::value).toList();
    }

    /** The node's segment files of the topic's first partition, in order. */
    public List<Path> segments(int id, String topic) throws IOException {
        return segments(id, new TopicPartition(topic, 0));
    }

    List<Path> segments(int id, TopicPartition partition) {
        return segments(node(id).dataFolder(), partition);
    }

    static List<Path> segments(Path dataFolder, TopicPartition partition) {
        return Sandbox.under(dataFolder)
                .filter(file -> file.getParent().getFileName().toString().startsWith(partition + "-")
                        && file.toString().endsWith(".log")
                        && file.getParent().getParent().endsWith("data"))
                .sorted()
                .toList();
    }

    /** Waits until every node is up, and every partition is led and fully in sync. */
    public void awaitHealthy() {
        await("a healthy cluster")
                .failFast("a node died", () -> !processes.values().stream().allMatch(Run::isAlive))
                .ignoreExceptionsInstanceOf(KeelsonException.class)
                .untilAsserted(() -> {
                    // A node that has just been started again may still count as up from its last life.
                    assertThat(ids()).map(this::node).allMatch(DevNode::isRunning);
                    ClusterDescription cluster = admin().describeCluster();
                    assertThat(cluster.controller()).isPresent();
                    assertThat(cluster.nodes()).hasSameSizeAs(ids()).allMatch(NodeDescription::isUp);
                    assertThat(admin().describeAllTopics())
                            .flatMap(topic -> topic.partitions())
                            .allMatch(partition -> partition.leader().isPresent() && partition.isFullyInSync());
                });
    }

    @Override
    public void close() {
        if (admin != null) {
            admin.close();
        }
        processes.values().forEach(Run::kill);
    }
}
