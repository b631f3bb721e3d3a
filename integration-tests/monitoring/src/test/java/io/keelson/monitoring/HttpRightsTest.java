package io.keelson.monitoring;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.Acl;
import io.keelson.client.Acl.Operation;
import io.keelson.client.Acl.Resource;
import io.keelson.client.Admin;
import io.keelson.client.GroupSeek;
import io.keelson.client.NewTopic;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.TopicPartition;
import io.keelson.cluster.Cluster;
import io.keelson.cluster.Run;
import io.keelson.cluster.Sandbox;
import io.keelson.console.Console;
import io.keelson.dev.DevSecurity;
import io.keelson.wire.Mandate;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every route of the HTTP port, against the rights that it takes. A route with no rule here fails. */
@Tag("long")
class HttpRightsTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final String PASSWORD = "a long password";
    private static final String API = " /api/v1/";

    /** Anyone may call these. */
    private static final List<String> OPEN =
            List.of("GET /health/live", "GET /health/ready", "POST /api/v1/login", "POST /api/v1/logout");

    /** @param sign what only a caller with the rights is shown, for a listing, which is never denied */
    private record Rule(String request, String body, String sign, List<String> rights) {}

    private static final List<Rule> RULES = List.of(
            rule("GET /metrics", "", "DESCRIBE CLUSTER *"),
            listing("GET /metrics", "topic=\"orders\"", "DESCRIBE CLUSTER *", "DESCRIBE TOPIC orders"),
            listing("GET" + API + "session", "User:ann"),
            listing("GET" + API + "cluster", "\"all\":3", "DESCRIBE TOPIC orders"),
            rule("GET" + API + "quorum", "", "DESCRIBE CLUSTER *"),
            rule("GET" + API + "activity", "", "DESCRIBE CLUSTER *"),
            listing("GET" + API + "findings", "single", "DESCRIBE TOPIC single"),
            listing("GET" + API + "topics", "orders", "DESCRIBE TOPIC orders"),
            rule("GET" + API + "topic?topic=orders", "", "DESCRIBE TOPIC orders"),
            listing(
                    "GET" + API + "topic?topic=orders",
                    "retention.ms",
                    "DESCRIBE TOPIC orders",
                    "DESCRIBE_CONFIGS TOPIC orders"),
            rule("GET" + API + "segments?topic=orders&partition=0", "", "DESCRIBE TOPIC orders"),
            rule("POST" + API + "topics/create", "{'topic': 'new'}", "CREATE TOPIC new"),
            rule(
                    "POST" + API + "topics/alter",
                    "{'topic': 'orders', 'settings': {'segment.ms': null}}",
                    "ALTER_CONFIGS TOPIC orders"),
            rule("POST" + API + "topics/alter", "{'topic': 'single', 'partitions': 2}", "ALTER TOPIC single"),
            rule("POST" + API + "topics/delete", "{'topic': 'doomed'}", "DELETE TOPIC doomed"),
            rule("GET" + API + "records?topic=orders", "", "READ TOPIC orders"),
            rule("GET" + API + "record?topic=orders&partition=0&offset=0", "", "READ TOPIC orders"),
            rule("POST" + API + "records/send", "{'topic': 'orders', 'value': 'v'}", "WRITE TOPIC orders"),
            listing("GET" + API + "groups", "billing", "DESCRIBE GROUP billing"),
            rule("GET" + API + "group?group=billing", "", "DESCRIBE GROUP billing"),
            listing("GET" + API + "group?group=billing", "orders", "DESCRIBE GROUP billing", "DESCRIBE TOPIC orders"),
            rule(
                    "POST" + API + "groups/seek",
                    "{'group': 'billing', 'topic': 'orders', 'to': 'LATEST', 'preview': false}",
                    "READ GROUP billing",
                    "READ TOPIC orders"),
            rule("POST" + API + "groups/delete", "{'group': 'doomed'}", "DELETE GROUP doomed"),
            rule("GET" + API + "letters?topic=letters", "", "READ TOPIC letters", "DESCRIBE GROUP dlq/letters"),
            rule(
                    "POST" + API + "letters/redrive",
                    "{'topic': 'letters', 'max': 1}",
                    "READ TOPIC letters",
                    "READ GROUP dlq/letters",
                    "WRITE TRANSACTIONAL_ID dlq/letters",
                    "WRITE TOPIC orders"));

    private static Cluster cluster;
    private static Admin admin;
    private static Http stranger;

    @BeforeAll
    static void start() throws Exception {
        DevSecurity security = DevSecurity.in(SANDBOX.newFolder("security")).prepare();
        Map<String, String> settings = new HashMap<>(security.nodeSettings());
        settings.putAll(Map.of("offsets.topic.num.partitions", "1", "transaction.state.log.num.partitions", "1"));
        cluster = Cluster.configure(SANDBOX, 3, settings);
        cluster.connectWith(security.adminSettings());
        admin = cluster.startAll().admin();
        stranger = Http.to(cluster.node(1).httpAddress()).trusting(security.authority());

        TopicPartition orders = cluster.create(NewTopic.named("orders").withPartitions(3));
        cluster.write(orders, "paid");
        cluster.create(NewTopic.named("single").withReplicationFactor(1));
        cluster.create(NewTopic.named("doomed"));
        cluster.create(NewTopic.named("letters"));
        Letters.write(cluster, security.adminSettings(), "letters", orders, "unpaid");
        Stream.of("billing", "doomed")
                .forEach(group -> admin.seekGroup(GroupSeek.toEarliest(group).in(List.of(orders))));
        admin.setPassword("ann", PASSWORD);
    }

    @AfterAll
    static void stop() {
        cluster.close();
    }

    static Stream<String> routes() {
        return Console.routes().stream().filter(route -> !OPEN.contains(route));
    }

    @ParameterizedTest
    @MethodSource("routes")
    void aRouteServesExactlyThoseWithItsRights(String route) throws IOException {
        List<Rule> rules = RULES.stream()
                .filter(rule -> rule.request.split("\\?")[0].equals(route))
                .toList();
        assertThat(rules).as("the rules of " + route).isNotEmpty();
        Http ann = stranger.as("ann", PASSWORD);
        for (Rule rule : rules) {
            assertThat(stranger.send(rule.request, rule.body).status()).isEqualTo(401);
            for (String missing : rule.rights) {
                grant(rule.rights.stream()
                        .filter(right -> !right.equals(missing))
                        .toList());
                Http.Reply reply = ann.send(rule.request, rule.body);
                if (rule.sign.isEmpty()) {
                    assertThat(reply.status())
                            .as("%s without %s: %s", rule, missing, reply)
                            .isIn(403, 409);
                    assertThat(reply.body()).containsPattern("lacks the right|may write to no topic");
                } else if (reply.status() != 403) {
                    assertThat(reply.toString())
                            .as("%s without %s", rule, missing)
                            .startsWith("200")
                            .doesNotContain(rule.sign);
                }
            }
            grant(rule.rights);
            // A survey may be a second old.
            await(rule.toString())
                    .untilAsserted(
                            () -> assertThat(ann.send(rule.request, rule.body).toString())
                                    .startsWith("200")
                                    .contains(rule.sign));
        }
    }

    @Test
    void probesAndPagesNeedNoLoginAndOnlyTheRightPasswordGivesOne() throws IOException {
        for (String target : List.of("/health/live", "/health/ready", "/", "/app.js")) {
            assertThat(stranger.get(target).status()).isEqualTo(200);
        }
        assertThat(stranger.get("/metrics").head()).contains("www-authenticate: Basic");
        assertThat(stranger.as("ann", "a wrong password").get("/metrics").status())
                .isEqualTo(401);
        assertThat(stranger.send("POST /api/v1/login", "{'user': 'ann', 'password': 'a wrong password'}")
                        .status())
                .isEqualTo(401);
        assertThat(Http.to(stranger.address())
                        .as("ann", PASSWORD)
                        .get("/metrics")
                        .toString())
                .startsWith("400")
                .contains("https");
    }

    @Test
    void aSessionEndsWithALogoutOrItsUser() throws IOException {
        admin.setPassword("bob", PASSWORD);
        Http first = logIn("bob");
        Http second = logIn("bob");
        assertThat(first.get("/api/v1/session").json().get("principal").asText())
                .isEqualTo("User:bob");

        first.send("POST /api/v1/logout", "{}");
        assertThat(first.get("/api/v1/topics").status()).isEqualTo(401);
        assertThat(second.get("/api/v1/topics").status()).isEqualTo(200);

        admin.deleteUser("bob");
        await("the session ends").until(() -> second.get("/api/v1/topics").status() == 401);
    }

    @Test
    void aTransactionWhoseIdIsHiddenIsNotTakenToHang() throws IOException {
        grant(List.of("DESCRIBE CLUSTER *", "DESCRIBE TOPIC *", "DESCRIBE GROUP *"));
        try (Producer<String, String> producer =
                cluster.producer().transactionalId("hidden").build()) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(ProducerRecord.of("single", "open")).join();

            assertThat(stranger.as("ann", PASSWORD).get("/api/v1/findings").body())
                    .contains("describe on every transactional id")
                    .doesNotContain("HANGING");
            producer.abortTransaction();
        }
    }

    @Test
    void aChangeIsAuditedUnderItsUser() throws IOException {
        grant(List.of("CREATE TOPIC audited"));
        logIn("ann").send("POST /api/v1/topics/create", "{'topic': 'audited'}").json();

        await("the audit log has it")
                .untilAsserted(() -> assertThat(cluster.ids().stream()
                                .flatMap(
                                        id -> Run.read(cluster.node(id).folder().resolve("audit-" + id + ".log"))
                                                .lines()))
                        .filteredOn(line -> line.contains("\"name\":\"audited\""))
                        .singleElement()
                        .asString()
                        .contains("User:ann", "create-topic", "console"));
    }

    @Test
    void aClientCannotClaimAMandate() throws IOException {
        assertThat(stranger.with("Authorization", Mandate.OF_NODE.header())
                        .get("/api/v1/topics")
                        .status())
                .isEqualTo(401);
    }

    private static Http logIn(String user) throws IOException {
        String head = stranger.send("POST /api/v1/login", "{'user': '%s', 'password': '%s'}".formatted(user, PASSWORD))
                .head();
        assertThat(head).contains("Secure", "HttpOnly", "SameSite=Strict");
        return stranger.with("Cookie", "other=1; " + head.replaceFirst("(?s).*set-cookie: ([^;]*).*", "$1"));
    }

    /** Returns once every node has just these for ann. */
    private static void grant(List<String> rights) {
        List<Acl> old = admin.listAcls().stream()
                .filter(acl -> acl.principal().equals("User:ann"))
                .toList();
        if (!old.isEmpty()) {
            admin.removeAcls(old);
        }
        if (!rights.isEmpty()) {
            admin.addAcls(rights.stream()
                    .map(right -> right.split(" "))
                    .map(words ->
                            Acl.allow("User:ann", Operation.valueOf(words[0]), Resource.valueOf(words[1]), words[2]))
                    .toList());
        }
        // A login makes its node catch up.
        for (int id : cluster.ids()) {
            Http node = new Http(cluster.node(id).httpAddress(), stranger.sockets(), stranger.headers());
            await("node " + id)
                    .until(() -> node.as("ann", PASSWORD).get("/api/v1/session").status() == 200);
        }
    }

    private static Rule rule(String request, String body, String... rights) {
        return new Rule(request, body, "", List.of(rights));
    }

    private static Rule listing(String request, String sign, String... rights) {
        return new Rule(request, "", sign, List.of(rights));
    }
}
