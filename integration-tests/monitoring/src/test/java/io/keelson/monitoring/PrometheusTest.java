package io.keelson.monitoring;

import static io.keelson.cluster.Sandbox.await;
import static io.keelson.monitoring.MetricsPageTest.found;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.tools.attach.VirtualMachine;
import io.keelson.client.GroupSeek;
import io.keelson.client.NewTopic;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.TopicPartition;
import io.keelson.cluster.Cluster;
import io.keelson.cluster.Sandbox;
import io.keelson.console.metrics.Meaning;
import io.keelson.model.Address;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import javax.management.ObjectName;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A real Prometheus scrapes three nodes, with the settings, the alerts and the dashboard that are shipped. */
@Tag("foreign")
class PrometheusTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final Path SHIPPED = Sandbox.CHECKOUT.resolve("deploy/monitoring");
    private static final String ODD_GROUP = "say \"hi\"\\\n} 1";

    private static Cluster cluster;
    private static Http prometheus;

    @BeforeAll
    static void start() throws IOException {
        cluster =
                Cluster.start(SANDBOX, 3, Map.of("offsets.topic.num.partitions", "3", "log.cleaner.backoff.ms", "200"));
        TopicPartition orders = cluster.create(NewTopic.named("orders").withSetting("cleanup.policy", "compact"));
        try (Producer<String, String> producer =
                cluster.producer().transactionalId("shop").build()) {
            producer.initTransactions();
            producer.beginTransaction();
            IntStream.range(0, 9)
                    .forEach(number -> producer.send(ProducerRecord.of("orders", "key-" + number, "v")
                            .withTimestampMillis(System.currentTimeMillis() - 3_600_000)));
            producer.commitTransaction();
        }
        cluster.read(orders);
        cluster.admin().seekGroup(GroupSeek.toOffset(ODD_GROUP, 4).in(List.of(orders)));
        cluster.admin().compact(List.of(orders));

        Path folder = SANDBOX.newFolder("prometheus");
        String settings = Files.readString(SHIPPED.resolve("prometheus.yml")).replace("15s", "1s");
        for (int id : cluster.ids()) {
            settings = settings.replace(
                    "127.0.0.1:74" + (id - 1) + "2",
                    cluster.node(id).httpAddress().toString());
        }
        Files.copy(SHIPPED.resolve("alerts.yml"), folder.resolve("alerts.yml"));
        Address address = new Address("127.0.0.1", cluster.node(1).httpAddress().port() + 1);
        SANDBOX.startProgram(
                        Map.of(),
                        "prometheus",
                        "--config.file=" + Files.writeString(folder.resolve("prometheus.yml"), settings),
                        "--storage.tsdb.path=" + folder.resolve("data"),
                        "--web.listen-address=" + address)
                .awaitErr("Server is ready");
        prometheus = Http.to(address);
        awaitValue("sum(up)", 3);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void everyQueryOfTheDashboardHasAnAnswerAndEveryMetricOfTheAlertsExists() throws IOException {
        List<String> queries = new ArrayList<>(new ObjectMapper()
                .readTree(SHIPPED.resolve("dashboard.json").toFile())
                .findValuesAsText("expr"));
        queries.addAll(found(
                "(keelson_\\w+)",
                Files.readString(SHIPPED.resolve("alerts.yml")) + Files.readString(SHIPPED.resolve("dashboard.json"))));

        assertThat(queries).hasSizeGreaterThan(50);
        for (String query : queries) {
            await(query)
                    .until(() -> !answerTo(query.replace("$job", "keelson").replace("$__rate_interval", "1m"))
                            .isEmpty());
        }
    }

    @Test
    void theFiguresAreThoseOfTheCluster() {
        awaitValue("sum(keelson_controller_active)", 1);
        awaitValue("sum(keelson_topic_produce_records_total{topic='orders'})", 9);
        awaitValue("sum(keelson_topic_fetch_records_total{topic='orders'})", 9);
        awaitValue("min(keelson_topic_isr_smallest)", 3);
        // Five records and their transaction's marker.
        awaitValue("keelson_group_lag_records{topic='orders', group=`%s`}".formatted(ODD_GROUP), 6);
        awaitValue("floor(keelson_group_lag_seconds / 3600)", 1);
        awaitValue("count(ALERTS{alertname='KeelsonConsumerLag'})", 1);
        awaitValue(
                "count(ALERTS{alertname!~'KeelsonConsumerLag|KeelsonSlowWrites|KeelsonDiskFilling'}) or vector(0)", 0);
    }

    @Test
    void promtoolFindsTheFormatRightAndShowsEachAlertFiring() throws IOException {
        String scrape = Http.to(cluster.node(1).httpAddress()).get("/metrics").body();

        SANDBOX.startProgram(Map.of(), "promtool", "check", "metrics")
                .feed(scrape)
                .succeeds();
        SANDBOX.startProgram(Map.of(), "promtool", "test", "rules", SHIPPED.resolve("alerts.test.yml"))
                .succeeds();
    }

    @Test
    void jmxHasTheSameMetricsAndNoOthers() throws Exception {
        Set<String> names = new TreeSet<>();
        for (int id : cluster.ids()) {
            VirtualMachine node = VirtualMachine.attach(
                    String.valueOf(cluster.node(id).recordedPid().orElseThrow()));
            try (JMXConnector jmx = JMXConnectorFactory.connect(new JMXServiceURL(node.startLocalManagementAgent()))) {
                jmx.getMBeanServerConnection()
                        .queryNames(new ObjectName("keelson:*"), null)
                        .forEach(bean -> names.add(bean.getKeyProperty("name")
                                .replaceFirst("^broker\\.request\\.\\w+", "broker.request.{request}")
                                .replaceFirst("^loop\\.\\w+", "loop.{loop}")));
            } finally {
                node.detach();
            }
        }
        assertThat(names)
                .containsExactlyInAnyOrderElementsOf(
                        Meaning.all().stream().map(Meaning::name).toList());
    }

    private static void awaitValue(String query, int value) {
        await(query)
                .untilAsserted(() -> assertThat(answerTo(query))
                        .map(series -> series.get("value").get(1).asDouble())
                        .containsExactly((double) value));
    }

    /** HTTP/1.0 keeps the reply in one piece. */
    private static JsonNode answerTo(String query) throws IOException {
        return prometheus
                .raw("GET /api/v1/query?query=" + URLEncoder.encode(query, UTF_8) + " HTTP/1.0\r\n\r\n")
                .json()
                .get("data")
                .get("result");
    }
}
