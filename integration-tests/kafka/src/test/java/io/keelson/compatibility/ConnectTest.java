package io.keelson.compatibility;

import static io.keelson.cluster.Sandbox.await;
import static io.keelson.compatibility.Clients.READ_COMMITTED;
import static io.keelson.compatibility.Clients.numbered;
import static io.keelson.compatibility.Clients.valuesOf;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.keelson.cluster.Run;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Kafka Connect copies lines from a file into a topic, and from there to another file. */
@Tag("long")
class ConnectTest {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final HttpClient HTTP =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

    @RegisterExtension
    static final Testbed KEELSON = new Testbed();

    private final Clients clients = KEELSON.clients();
    private Path folder;

    @BeforeEach
    void createFiles() throws IOException {
        folder = KEELSON.sandbox().newFolder("connect");
        Files.createFile(folder.resolve("in.txt"));
        Files.createFile(folder.resolve("out.txt"));
    }

    @Test
    void aStandaloneWorkerCopiesTheLinesAndGoesOnWhereItStopped() throws IOException {
        Map<String, Object> settings = workerSettings(Programs.freePort());
        settings.put("offset.storage.file.filename", folder.resolve("offsets"));
        Object[] files = {
            Programs.writeProperties(folder.resolve("worker.properties"), settings),
            Programs.writeProperties(folder.resolve("source.properties"), source("alone")),
            Programs.writeProperties(folder.resolve("sink.properties"), sink("alone"))
        };

        for (int from : List.of(0, 100)) {
            Run worker = Programs.connect(KEELSON.sandbox(), "org.apache.kafka.connect.cli.ConnectStandalone", files);
            copyLines("alone", from, from + 100);
            worker.terminate();
        }
    }

    @Test
    void twoDistributedWorkersCopyEachLineOnceThoughTheOneThatReadsTheFileIsKilled() throws Exception {
        Map<String, Run> workers = new HashMap<>();
        for (int port : List.of(Programs.freePort(), Programs.freePort())) {
            workers.put(Brokers.HOST + ":" + port, startDistributed(port));
        }
        for (String worker : workers.keySet()) {
            await("the worker at " + worker)
                    .failFast("it ended", () -> !workers.get(worker).isAlive())
                    .ignoreExceptionsInstanceOf(IOException.class)
                    .until(() ->
                            call(worker, "/health", HttpRequest.newBuilder()).statusCode() == 200);
        }
        String anyWorker = workers.keySet().iterator().next();
        create(anyWorker, source("spread"));
        create(anyWorker, sink("spread"));
        copyLines("spread", 0, 100);

        workers.remove(workerOfTheSourceTask(anyWorker)).kill();
        copyLines("spread", 100, 200);

        String survivor = workers.keySet().iterator().next();
        await("the status names the survivor")
                .until(() -> workerOfTheSourceTask(survivor).equals(survivor));
        workers.get(survivor).kill();
    }

    /** Returns when the sink has also committed, after which not even a kill may make it repeat a line. */
    private void copyLines(String topic, int from, int to) throws IOException {
        Files.write(folder.resolve("in.txt"), numbered("line", from, to), StandardOpenOption.APPEND);

        await("the lines in the other file")
                .untilAsserted(() -> assertThat(Files.readAllLines(folder.resolve("out.txt")))
                        .isEqualTo(numbered("line", 0, to)));
        TopicPartition partition = new TopicPartition(topic, 0);
        List<ConsumerRecord<String, String>> records = clients.read(List.of(partition), READ_COMMITTED);
        assertThat(valuesOf(records)).isEqualTo(numbered("line", 0, to));
        await("the sink's commit")
                .until(() ->
                        clients.committedOffsets("connect-" + topic + "-sink").getOrDefault(partition, 0L)
                                > records.get(to - 1).offset());
    }

    private Run startDistributed(int port) throws IOException {
        Map<String, Object> settings = workerSettings(port);
        settings.putAll(Clients.parse(
                "group.id=workers",
                "config.storage.topic=workers-configs",
                "offset.storage.topic=workers-offsets",
                "offset.storage.partitions=3",
                "status.storage.topic=workers-status",
                "status.storage.partitions=2",
                "exactly.once.source.support=enabled",
                "session.timeout.ms=6000",
                "heartbeat.interval.ms=200",
                "scheduled.rebalance.max.delay.ms=0",
                "consumer.isolation.level=read_committed",
                "consumer.session.timeout.ms=6000",
                "consumer.heartbeat.interval.ms=200"));
        return Programs.connect(
                KEELSON.sandbox(),
                "org.apache.kafka.connect.cli.ConnectDistributed",
                Programs.writeProperties(folder.resolve(port + ".properties"), settings));
    }

    private static Map<String, Object> workerSettings(int port) {
        return new HashMap<>(Clients.parse(
                "bootstrap.servers=" + KEELSON.bootstrap(),
                "listeners=http://" + Brokers.HOST + ":" + port,
                "key.converter=org.apache.kafka.connect.storage.StringConverter",
                "value.converter=org.apache.kafka.connect.storage.StringConverter",
                "plugin.discovery=service_load",
                "offset.flush.interval.ms=200",
                "consumer.metadata.max.age.ms=500"));
    }

    private Map<String, String> source(String topic) {
        return Clients.parse(
                "name=" + topic + "-source",
                "connector.class=FileStreamSource",
                "file=" + folder.resolve("in.txt"),
                "topic=" + topic,
                "topic.creation.default.partitions=1",
                "topic.creation.default.replication.factor=3");
    }

    private Map<String, String> sink(String topic) {
        return Clients.parse(
                "name=" + topic + "-sink",
                "connector.class=FileStreamSink",
                "file=" + folder.resolve("out.txt"),
                "topics=" + topic);
    }

    /** Connect answers 409 while its workers rebalance. */
    private static void create(String worker, Map<String, String> connector) throws IOException {
        HttpRequest.Builder put = HttpRequest.newBuilder()
                .header("Content-Type", "application/json")
                .PUT(HttpRequest.BodyPublishers.ofString(JSON.writeValueAsString(connector)));
        HttpResponse<String> answer = await("an end to the rebalance")
                .until(
                        () -> call(worker, "/connectors/" + connector.get("name") + "/config", put),
                        any -> any.statusCode() != 409);
        assertThat(answer.statusCode()).as(answer.body()).isEqualTo(201);
    }

    private static String workerOfTheSourceTask(String anyWorker) {
        return await("the source task runs")
                .until(
                        () -> JSON.readTree(
                                call(anyWorker, "/connectors/spread-source/tasks/0/status", HttpRequest.newBuilder())
                                        .body()),
                        status -> status.path("state").asText().equals("RUNNING"))
                .get("worker_id")
                .asText();
    }

    private static HttpResponse<String> call(String worker, String path, HttpRequest.Builder request)
            throws IOException, InterruptedException {
        return HTTP.send(
                request.uri(URI.create("http://" + worker + path)).build(), HttpResponse.BodyHandlers.ofString());
    }
}
