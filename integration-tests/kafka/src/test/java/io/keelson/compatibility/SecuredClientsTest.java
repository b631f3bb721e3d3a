package io.keelson.compatibility;

import static io.keelson.cluster.Sandbox.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.MetadataUtils;
import io.keelson.client.Acl;
import io.keelson.client.Admin;
import io.keelson.client.NewTopic;
import io.keelson.client.Quota;
import io.keelson.client.QuotaHolder;
import io.keelson.cluster.Cluster;
import io.keelson.cluster.Run;
import io.keelson.cluster.Sandbox;
import io.keelson.dev.DevSecurity;
import io.keelson.proto.simple.v1.NewRecord;
import io.keelson.proto.simple.v1.PublishRequest;
import io.keelson.proto.simple.v1.TopicsGrpc;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kerby.kerberos.kerb.server.SimpleKdcServer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Kafka's clients and tools, the SDK and a plain gRPC client against three nodes with TLS, passwords and Kerberos. */
@Tag("long")
class SecuredClientsTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final String PASSWORD = "correct-horse";
    private static final String CAROL = "carol@EXAMPLE.COM";

    private static SimpleKdcServer kdc;
    private static DevSecurity security;
    private static Cluster cluster;
    private static Path folder;

    @BeforeAll
    static void start() throws Exception {
        folder = SANDBOX.newFolder("secured");
        startKdc();
        security = DevSecurity.in(folder).prepare();
        Map<String, String> settings = new HashMap<>(security.nodeSettings());
        settings.putAll(Map.of(
                "sasl.enabled.mechanisms",
                "SCRAM-SHA-256,SCRAM-SHA-512,PLAIN,GSSAPI",
                "sasl.kerberos.keytab",
                folder.resolve("node.keytab").toString(),
                "group.initial.rebalance.delay.ms",
                "0"));
        cluster = Cluster.configure(SANDBOX, 3, settings, "-Djava.security.krb5.conf=" + folder.resolve("krb5.conf"));
        cluster.connectWith(security.adminSettings());
        cluster.startAll().admin().setPassword("ann", PASSWORD);
        cluster.admin()
                .addAcls(Stream.of("User:ann", "User:" + CAROL)
                        .flatMap(principal -> Stream.of(
                                        Acl.Resource.TOPIC, Acl.Resource.GROUP, Acl.Resource.TRANSACTIONAL_ID)
                                .map(resource -> Acl.allow(principal, Acl.Operation.ALL, resource, "ours-")
                                        .prefixed()))
                        .toList());
    }

    private static void startKdc() throws Exception {
        kdc = new SimpleKdcServer();
        kdc.setWorkDir(folder.toFile());
        kdc.setKdcRealm("EXAMPLE.COM");
        kdc.setKdcHost("127.0.0.1");
        kdc.setAllowUdp(false);
        kdc.setKdcTcpPort(Programs.freePort());
        kdc.init();
        kdc.start();
        kdc.createAndExportPrincipals(folder.resolve("node.keytab").toFile(), "keelson/127.0.0.1", "keelson/localhost");
        kdc.createPrincipal(CAROL);
        kdc.exportPrincipal(CAROL, folder.resolve("carol.keytab").toFile());
    }

    @AfterAll
    static void stop() throws Exception {
        cluster.close();
        kdc.stop();
    }

    @ParameterizedTest
    @ValueSource(strings = {"SCRAM-SHA-256", "SCRAM-SHA-512", "PLAIN", "GSSAPI"})
    void theJavaClientAndTheSdkLogInWithTheSameSettings(String mechanism) {
        String name = "ours-" + mechanism;
        Map<String, Object> settings = settingsFor(mechanism, "ann", PASSWORD);
        try (Admin sdk = Admin.builder(cluster.bootstrap()).setAll(settings).build()) {
            sdk.createTopic(NewTopic.named(name));
            assertThat(sdk.listTopics()).contains(name).allMatch(topic -> topic.startsWith("ours-"));
            assertThatThrownBy(sdk::listUsers).hasMessageContaining(mechanism.equals("GSSAPI") ? CAROL : "User:ann");
        }

        try (var producer = new KafkaProducer<>(
                        forKafka(settings, "transactional.id", name), new StringSerializer(), new StringSerializer());
                var consumer = new KafkaConsumer<>(
                        forKafka(settings, "group.id", name, "auto.offset.reset", "earliest"),
                        new StringDeserializer(),
                        new StringDeserializer())) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(name, "paid"));
            producer.commitTransaction();
            consumer.subscribe(List.of(name));
            await("the record")
                    .untilAsserted(() -> assertThat(consumer.poll(Duration.ofMillis(200)))
                            .map(ConsumerRecord::value)
                            .containsExactly("paid"));
            consumer.commitSync();
            assertThatThrownBy(() -> consumer.partitionsFor("theirs")).hasMessageContaining("Not authorized");
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "sasl.mechanism | SCRAM-SHA-512 | password is wrong | password is wrong",
                "sasl.mechanism | PLAIN | password is wrong | password is wrong",
                "security.protocol | SASL_PLAINTEXT | speaks only TLS | speaks only TLS",
                "ssl.truststore.location | | not signed by an authority | unable to find valid certification path"
            })
    void aClientThatCannotGetInIsToldWhy(String setting, String value, String fromSdk, String fromKafka)
            throws Exception {
        Map<String, Object> settings =
                settingsFor(setting.equals("sasl.mechanism") ? value : "SCRAM-SHA-256", "ann", "wrong");
        settings.put(
                setting,
                value != null
                        ? value
                        : DevSecurity.in(SANDBOX.newFolder("foreign"))
                                .prepare()
                                .authority()
                                .toString());

        try (Admin sdk = Admin.builder(cluster.bootstrap()).setAll(settings).build();
                var kafka = org.apache.kafka.clients.admin.Admin.create(forKafka(settings))) {
            assertThatThrownBy(sdk::listTopics).hasMessageContaining(fromSdk);
            assertThatThrownBy(() -> kafka.listTopics().names().get()).hasStackTraceContaining(fromKafka);
        }
    }

    @Test
    void aPlainGrpcClientSendsItsPasswordInAHeader() throws Exception {
        cluster.create(NewTopic.named("ours-plain"));
        ManagedChannel channel = NettyChannelBuilder.forAddress(
                        "127.0.0.1", cluster.node(2).clientAddress().port())
                .proxyDetector(target -> null)
                .sslContext(GrpcSslContexts.forClient()
                        .trustManager(security.authority().toFile())
                        .build())
                .build();
        PublishRequest request = PublishRequest.newBuilder()
                .setTopic("ours-plain")
                .addRecords(NewRecord.newBuilder().setValue(ByteString.copyFrom(new byte[900_000])))
                .build();
        try {
            assertThat(as(channel, "ann:" + PASSWORD).publish(request).getOffset())
                    .isZero();
            assertThatThrownBy(() -> as(channel, "ann:wrong").publish(request))
                    .hasMessageStartingWith("UNAUTHENTICATED");
            assertThatThrownBy(() -> TopicsGrpc.newBlockingStub(channel).publish(request))
                    .as("on the same connection")
                    .hasMessageContaining("needs a login");
            assertThat(as(channel, "ann:" + PASSWORD).publish(request).getOffset())
                    .isOne();
        } finally {
            channel.shutdownNow();
        }
    }

    @Test
    void aProducerThatMayWriteNowhereIsToldAtOnceAndGoesOnOnceItMay() {
        cluster.create(NewTopic.named("erins"));
        cluster.admin().setPassword("erin", PASSWORD);
        cluster.admin().addAcls(List.of(Acl.allow("User:erin", Acl.Operation.READ, Acl.Resource.TOPIC, "erins")));
        var record = io.keelson.client.ProducerRecord.<String, String>of("erins", "x");
        try (var producer = cluster.producer()
                .set("sasl.username", "erin")
                .set("sasl.password", PASSWORD)
                .build()) {
            assertThatThrownBy(() -> producer.send(record).join())
                    .hasMessageContaining("may write to no topic")
                    .hasMessageNotContaining("Gave up");

            cluster.admin().addAcls(List.of(Acl.allow("User:erin", Acl.Operation.WRITE, Acl.Resource.TOPIC, "erins")));

            await("a write")
                    .ignoreExceptions()
                    .untilAsserted(() ->
                            assertThat(producer.send(record).join().offset()).hasValue(0));
        }
    }

    @Test
    void aProducerThatQueuesMoreThanItsQuotaPassesInTimeIsToldSo() {
        cluster.create(NewTopic.named("ours-slow"));
        cluster.admin().setQuota(new Quota(QuotaHolder.ofClient("slow"), Map.of(Quota.PRODUCER_BYTE_RATE, 10_000L)));
        var record = io.keelson.client.ProducerRecord.<String, String>of("ours-slow", "x".repeat(500_000));
        try (var producer = cluster.producer()
                .clientId("slow")
                .set("delivery.timeout.ms", "5000")
                .build()) {
            producer.send(record).join();
            var last = Stream.generate(() -> producer.send(record))
                    .limit(8)
                    .toList()
                    .get(7);

            assertThatThrownBy(last::join).hasMessageContaining("holds this client to its quota");
        }
    }

    @Test
    void aDeletedUsersClientIsToldSo() {
        cluster.admin().setPassword("dave", PASSWORD);
        try (Admin sdk = Admin.builder(cluster.bootstrap())
                .setAll(settingsFor("SCRAM-SHA-256", "dave", PASSWORD))
                .apiTimeout(Duration.ofSeconds(5))
                .build()) {
            assertThat(sdk.listTopics()).isEmpty();

            cluster.admin().deleteUser("dave");

            await("the refusal")
                    .untilAsserted(() -> assertThatThrownBy(sdk::listTopics).hasMessageContaining("Cannot log in"));
        }
    }

    @Test
    void kafkasToolsChangeUsersAclsAndQuotas() throws Exception {
        tool(
                "ConfigCommand",
                "--alter --entity-type users --entity-name bob --add-config SCRAM-SHA-512=[iterations=8192,password="
                        + PASSWORD + "]");
        tool("ConfigCommand", "--alter --entity-type users --entity-name bob --add-config producer_byte_rate=1000");
        tool(
                "AclCommand",
                "--add --allow-principal User:bob --producer --idempotent --topic"
                        + " bob- --resource-pattern-type prefixed");

        try (Admin bob = Admin.builder(cluster.bootstrap())
                .setAll(settingsFor("SCRAM-SHA-512", "bob", PASSWORD))
                .build()) {
            bob.createTopic(NewTopic.named("bob-1"));
            assertThat(tool("ConfigCommand", "--describe --entity-type users --entity-name bob"))
                    .contains("producer_byte_rate=1000", "SCRAM-SHA-512=iterations=8192");
            assertThat(tool("AclCommand", "--list --topic bob-1 --resource-pattern-type match"))
                    .contains("principal=User:bob", "operation=WRITE");

            tool("AclCommand", "--remove --force --topic bob- --resource-pattern-type prefixed");

            await("the revocation")
                    .untilAsserted(() -> assertThat(bob.listTopics()).isEmpty());
        }
    }

    @Test
    @Tag("foreign")
    void kcatLogsInOverTls() throws IOException {
        cluster.create(NewTopic.named("ours-kcat"));

        kcat(PASSWORD, "-P").feed("paid\n").succeeds();

        assertThat(kcat(PASSWORD, "-C", "-e").succeeds().out()).isEqualTo("paid\n");
        kcat("wrong", "-L").awaitErr("password is wrong").kill();
        SANDBOX.startProgram(Map.of(), "kcat", "-L", "-b", cluster.node(1).kafkaAddress())
                .awaitErr("security.protocol")
                .kill();
    }

    private static Run kcat(String password, String... arguments) {
        Stream<Object> common = Stream.of(
                "kcat",
                "-b",
                cluster.node(1).kafkaAddress(),
                "-t",
                "ours-kcat",
                "-X",
                "security.protocol=SASL_SSL",
                "-X",
                "sasl.mechanism=SCRAM-SHA-256",
                "-X",
                "sasl.username=ann",
                "-X",
                "sasl.password=" + password,
                "-X",
                "ssl.ca.location=" + security.authority());
        return SANDBOX.startProgram(
                Map.of(), Stream.concat(common, Stream.of(arguments)).toArray());
    }

    private static String tool(String name, String arguments) throws IOException {
        Path file = Programs.writeProperties(
                folder.resolve("tool.properties"),
                forKafka(settingsFor(
                        "SCRAM-SHA-256", "admin", security.adminSettings().get("sasl.password"))));
        Stream<Object> common =
                Stream.of("--bootstrap-server", cluster.node(1).kafkaAddress(), "--command-config", file);
        return Programs.java(
                        SANDBOX,
                        "org.apache.kafka.tools." + name,
                        Stream.concat(common, Stream.of(arguments.split(" "))).toArray())
                .succeeds()
                .out();
    }

    private static TopicsGrpc.TopicsBlockingStub as(ManagedChannel channel, String credentials) {
        Metadata headers = new Metadata();
        headers.put(
                Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER),
                "Basic " + Base64.getEncoder().encodeToString(credentials.getBytes(UTF_8)));
        return TopicsGrpc.newBlockingStub(channel).withInterceptors(MetadataUtils.newAttachHeadersInterceptor(headers));
    }

    private static Map<String, Object> settingsFor(String mechanism, String user, String password) {
        String jaas = switch (mechanism) {
            case "GSSAPI" ->
                ("com.sun.security.auth.module.Krb5LoginModule required useKeyTab=true"
                                + " storeKey=true keyTab=\"%s\" principal=\"%s\";")
                        .formatted(folder.resolve("carol.keytab"), CAROL);
            default ->
                "org.apache.kafka.common.security.%sLoginModule required username=\"%s\" password=\"%s\";"
                        .formatted(mechanism.equals("PLAIN") ? "plain.Plain" : "scram.Scram", user, password);
        };
        return new HashMap<>(Map.of(
                "security.protocol",
                "SASL_SSL",
                "sasl.mechanism",
                mechanism,
                "sasl.jaas.config",
                jaas,
                "sasl.kerberos.service.name",
                "keelson",
                "ssl.truststore.type",
                "PEM",
                "ssl.truststore.location",
                security.authority().toString()));
    }

    private static Map<String, Object> forKafka(Map<String, Object> shared, String... namesAndValues) {
        Map<String, Object> settings = new HashMap<>(shared);
        settings.put("bootstrap.servers", cluster.node(1).kafkaAddress().toString());
        for (int i = 0; i < namesAndValues.length; i += 2) {
            settings.put(namesAndValues[i], namesAndValues[i + 1]);
        }
        return settings;
    }
}
