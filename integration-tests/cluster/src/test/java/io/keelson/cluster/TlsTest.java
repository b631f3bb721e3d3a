package io.keelson.cluster;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.ManagedChannel;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyChannelBuilder;
import io.keelson.client.Admin;
import io.keelson.client.KeelsonException;
import io.keelson.client.NewTopic;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.dev.Authority;
import io.keelson.model.Address;
import io.keelson.wire.grpc.EventLoops;
import io.keelson.wire.grpc.GrpcListener;
import io.keelson.wire.tls.KeyFile;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Three nodes that speak TLS on every port, with the files of {@code keelson tls}. Clients need a certificate. */
@Tag("long")
class TlsTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static Cluster cluster;
    private static Path tls;

    @BeforeAll
    static void startCluster() throws IOException {
        tls = SANDBOX.newFolder("tls");
        SANDBOX.start("tls", "init", "127.0.0.1", "127.0.0.1", "127.0.0.1,::1", "--dir", tls)
                .succeeds();
        SANDBOX.start("tls", "client", "ann", "--dir", tls).succeeds();
        Files.writeString(
                tls.resolve("client.properties"), "ssl.keystore.location=client-ann.pem\n", StandardOpenOption.APPEND);
        cluster = Cluster.configure(
                SANDBOX,
                3,
                Map.of(
                        "ssl.client.auth",
                        "required",
                        "super.users",
                        "User:CN=ann",
                        "ssl.truststore.location",
                        file("ca.pem"),
                        "ssl.truststore.password",
                        "hunter2"));
        for (int id : cluster.ids()) {
            cluster.set(id, "listener.security.protocol.map", "CLIENT:SSL,PEER:SSL,KAFKA:SSL");
            cluster.set(id, "ssl.keystore.location", file("node-" + id + ".pem"));
        }
        cluster.connectWith(settings());
        cluster.startAll();
    }

    @AfterAll
    static void stopCluster() {
        cluster.close();
    }

    @Test
    void commandsWriteAndReadWithAProfileWhileALeaderDies() throws IOException {
        TopicPartition orders = cluster.create(NewTopic.named("orders"));
        Map<String, String> environment =
                Map.of("KEELSON_BOOTSTRAP", cluster.bootstrap(), "KEELSON_PROFILE", file("client.properties"));
        String lines = IntStream.range(0, 50_000)
                .mapToObj(number -> number + "x".repeat(100) + "\n")
                .collect(Collectors.joining());
        SANDBOX.start(environment, "produce", "orders").feed(lines).succeeds();

        cluster.kill(cluster.leaderOf(orders));

        assertThat(SANDBOX.start(environment, "consume", "orders", "--from-beginning", "--max", 50_000)
                        .succeeds()
                        .out())
                .isEqualTo(lines);
        cluster.startAll();
    }

    @Test
    void kafkasClientsConnectAndAreShownNoSecret() throws Exception {
        TopicPartition partition = cluster.create(NewTopic.named("kafka"));
        Map<String, Object> settings = new HashMap<>(settings(
                "ssl.keystore.type=PEM",
                "ssl.truststore.type=PEM",
                "bootstrap.servers=" + cluster.node(1).kafkaAddress()));
        String large = "x".repeat(900_000);
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
                var admin = org.apache.kafka.clients.admin.Admin.create(settings)) {
            producer.send(new org.apache.kafka.clients.producer.ProducerRecord<>("kafka", large))
                    .get();
            ConfigResource node = new ConfigResource(ConfigResource.Type.BROKER, "1");

            assertThat(admin.describeConfigs(List.of(node))
                            .all()
                            .get()
                            .get(node)
                            .get("ssl.truststore.password"))
                    .matches(entry -> entry.isSensitive() && entry.value() == null);
        }
        assertThat(cluster.values(partition)).containsExactly(large);
        assertThat(cluster.logLines()).noneMatch(line -> line.contains("hunter2"));
    }

    @Test
    void aClientThatCannotConnectIsToldWhy() throws Exception {
        Authority stranger = Authority.create(Instant.now());
        Path foreignAuthority = Files.writeString(
                tls.resolve("foreign-ca.pem"),
                Authority.pemOf(stranger.own().chain().get(0)));
        Path foreignClient = Files.writeString(
                tls.resolve("foreign.pem"),
                Authority.pemOf(stranger.issue("ann", List.of(), Instant.now(), Duration.ofDays(1))));

        assertRefused("speaks only TLS", "security.protocol=PLAINTEXT");
        assertRefused("not signed by an authority", "ssl.truststore.location=" + foreignAuthority);
        assertRefused("refused this end's certificate", "ssl.keystore.location=" + foreignClient);
        assertRefused(
                "for another host",
                "bootstrap.servers=localhost:" + cluster.node(1).clientAddress().port());
        try (EventLoops threads = EventLoops.start("plain", 1, true, Throwable::printStackTrace);
                GrpcListener plain = GrpcListener.bind(
                        new Address("127.0.0.1", 0),
                        threads,
                        new GrpcListener.Bounds(1, 1024, 1024),
                        Optional.empty())) {
            assertRefused("does not speak TLS", "bootstrap.servers=127.0.0.1:" + plain.port());
        }
    }

    @Test
    void aNodeTakesUpAChangedCertificateAndPassesOverABrokenFile() throws Exception {
        Authority authority = new Authority(identityIn("ca-key.pem"));
        KeyFile.Identity expired = authority.issue(
                "keelson-node-1", List.of("127.0.0.1"), Instant.now().minus(Duration.ofDays(3)), Duration.ofDays(1));
        Files.writeString(tls.resolve("node-1.pem"), Authority.pemOf(expired));
        await("the expired one").untilAsserted(() -> assertRefused("has expired"));

        SANDBOX.start("tls", "node", 1, "127.0.0.1", "--dir", tls).succeeds();
        await("the new one").ignoreExceptionsInstanceOf(KeelsonException.class).untilAsserted(TlsTest::connect);

        String renewed = Files.readString(tls.resolve("node-1.pem"));
        Files.writeString(tls.resolve("node-1.pem"), renewed.replace("PRIVATE KEY", "EC PRIVATE KEY"));
        cluster.process(1).awaitErr("needs exactly one key");
        connect();
        Files.writeString(tls.resolve("node-1.pem"), renewed);
    }

    @Test
    void onlyANodesCertificateOpensThePeerPort() {
        assertThatThrownBy(() -> callPeerPortAs("node-2.pem"))
                .as("past TLS, at a method that it lacks")
                .hasMessageStartingWith("UNIMPLEMENTED");
        assertThatThrownBy(() -> callPeerPortAs("client-ann.pem")).hasMessageStartingWith("UNAVAILABLE");
    }

    @Test
    void mistakesInTheFilesAndTheSettingsAreExplained() throws IOException {
        SANDBOX.start("tls", "init", "a", "--dir", tls).failsWith("holds an authority already");
        SANDBOX.start("tls", "client", "keelson-node-9", "--dir", tls).failsWith("cannot be named");
        SANDBOX.start("tls", "node", 4, "a.example:7400", "--dir", tls).failsWith("no port");
        SANDBOX.start("topic", "list", "--profile", tls.resolve("absent"))
                .failsWith("Cannot use the profile", "no such file");
        Cluster other = Cluster.configure(SANDBOX, 1, Map.of("ssl.keystore.location", file("node-1.pem")));
        other.start(1).failsWith("no listener would use them");
        other.set(1, "listener.security.protocol.map", "PEER:SSL");
        other.start(1).failsWith("TLS needs ssl.truststore.location");
        assertThat(Files.getPosixFilePermissions(tls.resolve("ca-key.pem")))
                .allMatch(right -> right.name().startsWith("OWNER"));
    }

    private static void callPeerPortAs(String name) throws IOException {
        KeyFile.Identity own = identityIn(name);
        SslContextBuilder context = GrpcSslContexts.forClient()
                .trustManager(tls.resolve("ca.pem").toFile())
                .keyManager(own.key(), own.chain());
        ManagedChannel channel = NettyChannelBuilder.forAddress(
                        "127.0.0.1", cluster.node(3).peerAddress().port())
                .proxyDetector(target -> null)
                .sslContext(context.build())
                .build();
        try {
            HealthGrpc.newBlockingStub(channel).check(HealthCheckRequest.getDefaultInstance());
        } finally {
            channel.shutdownNow();
        }
    }

    private static void assertRefused(String words, String... changes) {
        assertThatThrownBy(() -> connect(changes))
                .hasMessageContaining(words)
                .matches(failure -> ((KeelsonException) failure).reason() == Reason.TLS_FAILED);
    }

    private static void connect(String... changes) {
        try (Admin admin = Admin.builder(cluster.node(1).clientAddress().toString())
                .setAll(settings(changes))
                .build()) {
            admin.describeCluster();
        }
    }

    private static Map<String, String> settings(String... changes) {
        Map<String, String> settings = new HashMap<>(Map.of(
                "security.protocol",
                "SSL",
                "ssl.truststore.location",
                file("ca.pem"),
                "ssl.keystore.location",
                file("client-ann.pem")));
        Stream.of(changes).map(change -> change.split("=", 2)).forEach(parts -> settings.put(parts[0], parts[1]));
        return settings;
    }

    private static KeyFile.Identity identityIn(String name) {
        return new KeyFile(name, tls.resolve(name)).identity(Optional.empty(), Optional.empty());
    }

    private static String file(String name) {
        return tls.resolve(name).toString();
    }
}
