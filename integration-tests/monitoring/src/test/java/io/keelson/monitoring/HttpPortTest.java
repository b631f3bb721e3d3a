package io.keelson.monitoring;

import static io.keelson.cluster.Sandbox.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.keelson.client.CompressionType;
import io.keelson.client.GroupSeek;
import io.keelson.client.Header;
import io.keelson.client.NewTopic;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.TopicPartition;
import io.keelson.cluster.Cluster;
import io.keelson.cluster.Sandbox;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The HTTP port of a cluster that nobody has to log in to. */
class HttpPortTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static Cluster cluster;
    private static Http http;

    @BeforeAll
    static void start() throws IOException {
        cluster = Cluster.start(
                SANDBOX, 1, Map.of("http.allowed.hosts", "Log.Example", "auto.create.topics.enable", "true"));
        http = Http.to(cluster.node(1).httpAddress());
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    @Test
    void anotherSiteCanNeitherReadNorChangeAnything() throws IOException {
        String creation = "{'topic': 'forged'}";
        for (String host : List.of("other.example", "127.0.0.1.other.example:7402", "localhost.other.example", "")) {
            assertThat(http.with("Host", host).get("/api/v1/topics").toString())
                    .startsWith("421")
                    .contains("http.allowed.hosts");
        }
        for (Http forger : List.of(
                http.with("Origin", "http://other.example"),
                http.with("Origin", "null"),
                http.with("Origin", "http://127.0.0.1:1"),
                http.with("Sec-Fetch-Site", "same-site"))) {
            assertThat(forger.send("POST /api/v1/topics/create", creation).status())
                    .isEqualTo(403);
        }
        assertThat(http.with("Content-Type", "text/plain")
                        .send("POST /api/v1/topics/create", creation)
                        .status())
                .isEqualTo(415);
        assertThat(http.send("OPTIONS /api/v1/topics/create", "").head()).doesNotContain("access-control");
        assertThat(http.get("/api/v1/topics/create?topic=forged").status()).isEqualTo(404);
        assertThat(cluster.admin().listTopics()).doesNotContain("forged");

        for (String host : List.of("localhost:9", "log.example", "[::1]:7402")) {
            assertThat(http.with("Host", host)
                            .with("Origin", "http://" + host)
                            .get("/api/v1/topics")
                            .status())
                    .isEqualTo(200);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            GET /api/v1/topic | | 400 The request lacks topic
            GET /api/v1/topic?topic=%zz | | 400 The address has a %
            GET /api/v1/topic?topic=a/b | | 400
            GET /api/v1/records?topic=absent | | 404
            GET /api/v1/letters?topic=absent | | 404
            GET /api/v1/segments?topic=absent&partition=-1 | | 400 partition cannot be
            GET /api/v1/group?group=absent | | 404
            GET /../metrics/metrics.tsv | | 404
            POST /api/v1/records/send | {'topic': 'absent'} | 404
            POST /api/v1/topics/create | null | 400 The request lacks a body
            POST /api/v1/topics/create | {} | 400 The request lacks topic
            POST /api/v1/topics/create | {'topic': 'a', 'partition': 2} | 400 The body is wrong at 'partition'
            POST /api/v1/topics/create | {'topic': 'a', 'partitions': 1.5} | 400 The body is wrong at 'partitions'
            POST /api/v1/topics/create | {'topic': 'a', 'settings': {'x': null}} | 400 The request lacks a value
            POST /api/v1/topics/create | {'topic': 'a', 'settings': {'x': '1'}} | 400
            POST /api/v1/groups/seek | {'group': 'a', 'to': 'LATEST'} | 400 The request lacks preview
            POST /api/v1/login | {'user': 'a', 'password': 'b'} | 401
            """)
    void aWrongRequestIsExplainedAndCreatesNothing(String request, String body, String expected) throws IOException {
        assertThat(http.send(request, body == null ? "" : body).toString()).startsWith(expected);
        assertThat(cluster.admin().listTopics()).doesNotContain("a", "absent");
    }

    @Test
    void whatIsTooLargeOrNoHttpIsRefusedUnread() throws IOException {
        String head = "POST /api/v1/records/send HTTP/1.1\r\nHost: localhost\r\n";
        assertThat(http.raw(head + "Content-Length: 3000000\r\n\r\n").status()).isEqualTo(413);
        assertThat(http.raw(head + "Transfer-Encoding: chunked\r\n\r\n").status())
                .isEqualTo(411);
        assertThat(http.raw("hello\r\n\r\n").status()).isEqualTo(400);
    }

    @Test
    void strangersThatHoldEverySocketKeepNeitherProbesNorPrometheusOut() throws IOException {
        List<Socket> idle = new ArrayList<>();
        try {
            for (int count = 0; count < 300; count++) {
                idle.add(new Socket(http.address().host(), http.address().port()));
            }
            for (Socket socket : idle.subList(290, 298)) {
                socket.getOutputStream().write("POST / HTTP/1.1\r\nContent-Length: 2097152\r\n\r\n".getBytes(UTF_8));
            }
            assertThat(http.get("/health/live").status()).isEqualTo(200);
            assertThat(http.get("/metrics").body()).hasSizeGreaterThan(16 << 10);
        } finally {
            for (Socket socket : idle) {
                socket.close();
            }
        }
    }

    @Test
    void aRecordOfMillionsOfHeadersIsNamedAndNotUnpacked() throws IOException {
        cluster.create(NewTopic.named("headers"));
        try (Producer<String, String> producer =
                cluster.producer().compression(CompressionType.GZIP).build()) {
            producer.send(ProducerRecord.<String, String>of("headers", "v")
                            .withHeaders(Collections.nCopies(4_000_000, new Header("", null))))
                    .join();
            producer.send(ProducerRecord.of("headers", "next")).join();
        }
        assertThat(http.get("/api/v1/records?topic=headers").toString())
                .startsWith("400")
                .contains("4000000 headers");
        assertThat(http.get("/api/v1/records?topic=headers&from=offset-1")
                        .json()
                        .get("records"))
                .hasSize(1);
    }

    @Test
    void thePageNamesTheFieldsOfEachReply() throws IOException {
        TopicPartition shapes = cluster.create(NewTopic.named("shapes"));
        cluster.write(shapes, "one");
        cluster.admin().seekGroup(GroupSeek.toEarliest("shapes").in(List.of(shapes)));
        List<String> rows = Files.readAllLines(Sandbox.CHECKOUT.resolve("docs/console.md"));

        for (String route :
                List.of("session", "cluster", "topics", "topic", "segments", "records", "record", "group")) {
            JsonNode reply = http.get("/api/v1/" + route + "?topic=shapes&partition=0&offset=0&group=shapes")
                    .json();
            String row = rows.stream()
                    .filter(line -> line.startsWith("| `GET " + route + "` |"))
                    .findFirst()
                    .orElseThrow();
            assertThat((reply.isArray() ? reply.get(0) : reply).fieldNames())
                    .toIterable()
                    .as(route)
                    .isNotEmpty()
                    .isSubsetOf(MetricsPageTest.found("`(\\w+)`", row.substring(row.lastIndexOf(" | "))));
        }
        assertThat(http.get("/api/v1/cluster").json().at("/cluster/nodes/0").toString())
                .contains("\"up\":true", "\"voter\":true");
    }

    @Test
    void pagesOfRecordsLeaveNoneOutAndRepeatNone() throws IOException {
        cluster.create(NewTopic.named("pages").withPartitions(3));
        try (Producer<String, String> producer =
                cluster.producer().transactionalId("pages").build()) {
            producer.initTransactions();
            for (int round = 0; round < 3; round++) {
                producer.beginTransaction();
                for (int number = 60 * round; number < 60 * (round + 1); number++) {
                    producer.send(
                            ProducerRecord.of("pages", "key-" + number, "v").withTimestampMillis(1000 + number));
                }
                producer.flush();
                if (round == 1) {
                    producer.abortTransaction();
                } else {
                    producer.commitTransaction();
                }
            }
        }
        List<Integer> committed = IntStream.range(0, 180)
                .filter(number -> number / 60 != 1)
                .boxed()
                .toList();

        await("the last markers")
                .untilAsserted(() -> assertThat(numbersFrom("oldest")).containsExactlyInAnyOrderElementsOf(committed));
        assertThat(numbersFrom("time-1177")).containsExactly(177, 178, 179);
        assertThat(numbersFrom("newest")).isEqualTo(committed.subList(70, 120));
        assertThat(numbersFrom("offset-999")).isEmpty();
        assertThat(http.get("/api/v1/records?topic=pages&from=oldest&key=y-13")
                        .json()
                        .get("records"))
                .hasSize(11);
    }

    @Test
    void aNodeIsLiveAndNotReadyUntilItHasJoinedAndRecovered() throws IOException {
        try (Cluster three = Cluster.start(SANDBOX, 3, Map.of())) {
            three.write(three.create(NewTopic.named("orders").withPartitions(5)), "paid");
            Http node = Http.to(three.node(1).httpAddress());
            three.kill(2, 3);
            await("it is not ready")
                    .until(() -> node.get("/health/ready").toString().matches("(?s)503 .*out of touch.*"));

            three.kill(1);
            three.start(1);
            await("it listens")
                    .ignoreExceptions()
                    .until(() -> node.get("/health/ready").toString().matches("(?s)503 .*joining the cluster.*"));
            assertThat(node.get("/health/live").status()).isEqualTo(200);

            three.startAll();
            await("it is ready")
                    .untilAsserted(() -> assertThat(node.get("/health/ready").toString())
                            .startsWith("200")
                            .contains("\"recoveredLogs\":5,\"logs\":5"));
        }
    }

    private static List<Integer> numbersFrom(String start) throws IOException {
        List<Integer> numbers = new ArrayList<>();
        String from = start;
        JsonNode page;
        do {
            page = http.get("/api/v1/records?topic=pages&from=" + from).json();
            page.get("records")
                    .forEach(record -> numbers.add(record.get("timestamp").asInt() - 1000));
            from = page.get("next").asText();
        } while (!page.get("atEnd").asBoolean());
        return numbers;
    }
}
