package io.keelson.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import com.google.protobuf.TextFormat;
import com.google.protobuf.UnknownFieldSet;
import io.keelson.broker.MemoryNode;
import io.keelson.proto.peer.v1.ControlMessage;
import io.keelson.proto.simple.v1.NewRecord;
import io.keelson.proto.simple.v1.PublishRequest;
import io.keelson.proto.simple.v1.PublishResponse;
import io.keelson.proto.v1.AclEntry;
import io.keelson.proto.v1.AlterAclsRequest;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.AlterUsersRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.DescribeRequest;
import io.keelson.proto.v1.DescribeResponse;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.FetchRequest;
import io.keelson.proto.v1.FetchResponse;
import io.keelson.proto.v1.LoginRequest;
import io.keelson.proto.v1.LoginResponse;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.ProduceRequest;
import io.keelson.proto.v1.ProduceResponse;
import io.keelson.proto.v1.ProduceResult;
import io.keelson.proto.v1.Subscribe;
import io.keelson.quorum.image.MetadataFormat;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.security.Acls;
import io.keelson.security.sasl.Scram;
import io.keelson.wire.Route;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Logins, revocations, quotas and the audit log, on the gRPC wire. */
class TenantsTest {
    private final TestNode node = new TestNode(MemoryNode.SECURED);
    private PartitionRef orders;

    @BeforeEach
    void createTopic() {
        node.become("ann", "ALL TOPIC orders");
        orders = node.createTopic("orders", 1);
        node.loop.advance(100);
    }

    @Test
    void aWrongPasswordAndAnUnknownUserLookAlikeAndAreSlowedDown() {
        List<List<Object>> seen = new ArrayList<>();
        for (String user : List.of("ann", "nobody")) {
            long startMillis = node.loop.nowMillis();
            Client<LoginRequest, LoginResponse> first = node.logIn(user, "wrong");
            long firstMillis = node.loop.nowMillis() - startMillis;
            Client<LoginRequest, LoginResponse> second = node.logIn(user, "wrong");
            long bothMillis = node.loop.nowMillis() - startMillis;

            assertThat(saltIn(second)).isEqualTo(saltIn(first)).matches("[0-9a-z]{23,26}");
            assertThat(firstMillis).isGreaterThanOrEqualTo(100);
            assertThat(bothMillis - firstMillis).isGreaterThanOrEqualTo(200);
            seen.add(List.of(first.closure, second.closure, bothMillis / 20));
        }

        assertThat(seen.get(0)).isEqualTo(seen.get(1));
        assertThat(seen.get(0).toString()).contains("NOT_AUTHENTICATED", "password is wrong");
    }

    @Test
    void oneAddressCannotQueueLoginsWithoutEnd() {
        LoginRequest greeting = LoginRequest.newBuilder()
                .setMechanism("SCRAM-SHA-256")
                .setToken(ByteString.copyFromUtf8("garbage"))
                .build();
        List<Client<LoginRequest, LoginResponse>> logins =
                Stream.generate(() -> node.dial(Route.LOGIN)).limit(200).toList();
        logins.forEach(login -> login.link.send(greeting));
        node.loop.advance(3000);

        assertThat(logins)
                .filteredOn(login -> login.closure.description().contains("logins under way"))
                .hasSize(200 - 128);
        node.become("bob");
    }

    @Test
    void unknownFieldsThatNestDeeplyDoNotReachTheAuditLog() throws IOException {
        ByteString nested = ByteString.EMPTY;
        for (int depth = 0; depth < 20_000; depth++) {
            nested = UnknownFieldSet.newBuilder()
                    .addField(
                            99,
                            UnknownFieldSet.Field.newBuilder()
                                    .addLengthDelimited(nested)
                                    .build())
                    .build()
                    .toByteString();
        }

        node.call(
                Route.ALTER_TOPIC,
                AlterTopicRequest.newBuilder()
                        .setName("orders")
                        .setPartitions(2)
                        .mergeFrom(nested)
                        .build());

        assertThat(node.audit.get(node.audit.size() - 1)).endsWith("partitions: 2\",\"outcome\":\"INVALID_REQUEST\"}");
    }

    @Test
    void aDenialByIdDoesNotNameAHiddenTopic() {
        node.become("bob");

        assertThat(read().received.toString()).contains("TOPIC_DENIED").doesNotContain("orders");
    }

    @Test
    void aTicketOpensNoOtherConnection() {
        String ticket = node.line.ticket;
        node.line = new TestLine();
        node.line.ticket = ticket;

        Client<FetchRequest, FetchResponse> reader = read();

        assertThat(reader.received).isEmpty();
        assertThat(reader.closure.description()).contains("Log in again");
    }

    @Test
    void deletingAUserEndsItsConnectionsAndANewPasswordDoesNot() {
        TestLine anns = node.line;
        node.become("bob");
        node.ask(done -> node.broker()
                .security()
                .alterUsers(
                        AlterUsersRequest.newBuilder()
                                .addChanges(Scram.passwordOf("ann", "another one", new Random(1)))
                                .build(),
                        done::accept));
        assertThat(anns.isCut).isFalse();

        node.deleteUser("ann");

        assertThat(anns.isCut).isTrue();
        assertThat(node.line.isCut).isFalse();
        assertThat(node.logIn("ann", "another one").closure.description()).contains("password is wrong");
    }

    @Test
    void aRevokedRightStopsStreamsThatAreOpenAndIdle() {
        Client<FetchRequest, FetchResponse> reader = read();
        Client<ProduceRequest, ProduceResponse> writer = node.dial(Route.PRODUCE);
        writer.link.send(TestNode.writeOf(orders, "before"));
        node.loop.advance(100);
        assertThat(reader.received.toString()).contains("before");

        node.addUser("ann", List.of("DESCRIBE TOPIC orders"));
        writer.link.send(TestNode.writeOf(orders, "after"));
        node.loop.advance(100);

        assertThat(reader.received.toString()).contains("TOPIC_DENIED").doesNotContain("after");
        assertThat(writer.all(ProduceResponse::getResultsList))
                .extracting(result -> result.getFailure().getCode())
                .containsExactly(ErrorCode.ERROR_CODE_UNSPECIFIED, ErrorCode.TOPIC_DENIED);
    }

    @Test
    void aLeaderRefusesWhatANodeWithOlderAclsForwards() {
        TestNode second = node.startSecondNode(MemoryNode.SECURED);
        second.logIn("ann", MemoryNode.PASSWORD);
        PublishRequest request = PublishRequest.newBuilder()
                .setTopic("orders")
                .addRecords(NewRecord.getDefaultInstance())
                .build();
        assertThat(second.call(Route.PUBLISH, request).getOffset()).isZero();

        node.lose(message -> message instanceof ControlMessage);
        node.addUser("ann", List.of());
        Client<PublishRequest, PublishResponse> late = second.dial(Route.PUBLISH);
        late.link.send(request);
        node.loop.advance(100);

        assertThat(second.broker()
                        .cluster()
                        .view()
                        .image()
                        .security()
                        .permissions()
                        .all())
                .as("the stale ACLs")
                .isNotEmpty();
        assertThat(late.closure.description()).contains("TOPIC_DENIED", "User:ann");
    }

    @Test
    void floodsOnSeveralConnectionsShareOneQuotaAndOthersAreNotHeldUp() {
        node.setQuota("ann", "producer_byte_rate", 100_000);
        List<Client<ProduceRequest, ProduceResponse>> floods = new ArrayList<>();
        for (int i = 0; i < 3; i++) {
            node.logIn("ann", MemoryNode.PASSWORD);
            floods.add(node.dial(Route.PRODUCE));
            IntStream.range(0, 500)
                    .forEach(any ->
                            floods.get(floods.size() - 1).link.send(TestNode.writeOf(orders, "x".repeat(10_000))));
            node.loop.advance(1);
        }
        node.loop.advance(20_000);
        List<ProduceResult> results = floods.stream()
                .flatMap(flood -> flood.all(ProduceResponse::getResultsList).stream())
                .toList();

        assertThat(results).noneMatch(ProduceResult::hasFailure).hasSizeBetween(190, 220);
        assertThat(floods)
                .allMatch(flood -> flood.all(ProduceResponse::getResultsList).size() > 50);

        node.become("bob", "WRITE TOPIC orders");
        long startMillis = node.loop.nowMillis();
        node.write(orders, List.of("y".repeat(500_000)));
        assertThat(node.loop.nowMillis() - startMillis).isLessThan(50);
    }

    @Test
    void aReaderIsHeldToItsQuotaUntilThatIsRaised() {
        node.write(orders, Collections.nCopies(300, "x".repeat(10_000)));
        node.setQuota("ann", "consumer_byte_rate", 100_000);

        Client<FetchRequest, FetchResponse> reader = read();
        node.loop.advance(20_000);
        assertThat(bytesOf(reader)).isBetween(1_900_000L, 2_250_000L);

        node.setQuota("ann", "consumer_byte_rate", 100_000_000);
        node.loop.advance(500);
        assertThat(bytesOf(reader)).isGreaterThan(3_000_000L);
    }

    @Test
    void callsThatOverlapAreServedAtTheRequestRate() {
        node.setQuota("ann", "request_rate", 10);
        List<Client<DescribeRequest, DescribeResponse>> calls =
                Stream.generate(() -> node.dial(Route.DESCRIBE)).limit(100).toList();
        calls.forEach(call -> call.link.send(DescribeRequest.getDefaultInstance()));

        node.loop.advance(5000);
        assertThat(calls).filteredOn(call -> !call.received.isEmpty()).hasSizeBetween(55, 61);
        node.loop.advance(5000);
        assertThat(calls).allMatch(call -> call.received.size() == 1);
    }

    @Test
    void callsThatAreGivenUpDoNotCount() {
        node.setQuota("ann", "request_rate", 10);
        IntStream.range(0, 100).forEach(any -> node.dial(Route.DESCRIBE));
        node.loop.advance(10);
        node.line.abandonCalls();
        node.loop.advance(500);
        long startMillis = node.loop.nowMillis();

        node.call(Route.DESCRIBE, DescribeRequest.getDefaultInstance());

        assertThat(node.loop.nowMillis() - startMillis).isLessThan(500);
    }

    @Test
    void aUserHasNoMoreConnectionsThanItsQuota() {
        TestLine first = node.line;
        node.setQuota("ann", "max_connections", 1);
        assertThat(node.logIn("ann", MemoryNode.PASSWORD).closure.description())
                .contains("as many connections as it may");

        first.cut("closed");
        node.logIn("ann", MemoryNode.PASSWORD);
        assertThat(node.line.ticket).isNotEmpty();
    }

    @Test
    void anAddressHasNoMoreConnectionsThanTheNodeAllows() {
        TestNode open = new TestNode(Map.of("max.connections.per.ip", "1"));
        TestLine first = open.line;
        open.createTopic("a", 1);
        open.line = new TestLine();
        Client<DescribeRequest, DescribeResponse> second = open.dial(Route.DESCRIBE);
        open.loop.advance(10);
        assertThat(second.closure.description()).contains("10.0.0.1", "max.connections.per.ip");

        first.cut("closed");
        open.line = new TestLine();
        open.createTopic("b", 1);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '"',
            value = {
                "principal: 'ann' | is no principal",
                "host: '::1' | is no host",
                "host: '10.0.0.01' | is no host",
                "name: 'orders*' | No topic has",
                "name: '*' prefixed: true | for its prefix",
                "resource: GROUP operation: WRITE | has no operation write",
                "resource: CLUSTER | No cluster has"
            })
    void anAclThatWouldNeverMatchIsRefused(String change, String words) throws IOException {
        AclEntry.Builder wrong = AclEntry.newBuilder();
        TextFormat.merge(change, wrong);
        AlterAclsRequest request = AlterAclsRequest.newBuilder()
                .addAdd(Acls.of("ann", "!ALL TOPIC orders").toBuilder().mergeFrom(wrong.build()))
                .build();

        ChangeResponse response = node.ask(done -> node.broker().security().alterAcls(request, done));

        assertThat(response.getFailure().getMessage()).contains(words);
    }

    @Test
    void theAuditLogHasEachKindOfEventOnceAndNoTextForgesALine() {
        node.write(orders, List.of("a", "b"));
        node.write(orders, List.of("c"));
        node.logIn("x\"}\n{\"event\":\"forged\\", "a secret");
        node.become("bob");
        read();
        read();

        assertThat(node.audit)
                .noneMatch(
                        line -> line.contains("\n") || line.contains("secret") || line.contains(MemoryNode.PASSWORD));
        assertThat(node.audit)
                .map(line -> line.replaceAll("^.*?\"event\":|\"(host|client_id|mechanism|resource)\":\"[^\"]*\",", ""))
                .map(line -> line.replace('"', '\''))
                .containsExactly(
                        "'login','principal':'User:ann','outcome':'OK'}",
                        "'change','principal':'User:ann','name':'orders','action':'create-topic',"
                                + "'detail':'name: \\'orders\\' partitions: 1','outcome':'OK'}",
                        "'access','principal':'User:ann','name':'orders','operation':'write'}",
                        "'login','principal':'User:x\\'}\\u000a{\\'event\\':\\'forged\\\\',"
                                + "'outcome':'NOT_AUTHENTICATED',"
                                + "'detail':'The user name or the password is wrong. Check both, and the mechanism.'}",
                        "'login','principal':'User:bob','outcome':'OK'}",
                        "'denial','principal':'User:bob','name':'orders','operation':'read'}");
    }

    @Test
    void usersAclsAndQuotasOutliveARestartAndASnapshot() {
        node.setQuota("ann", "request_rate", 5);
        MetadataImage image = node.broker().cluster().view().image();
        assertThat(MetadataFormat.restore(MetadataImage.EMPTY, MetadataFormat.snapshot(image))
                        .security())
                .isEqualTo(image.security());

        node.stop();
        node.start();

        assertThat(node.broker().cluster().view().image().security()).isEqualTo(image.security());
    }

    @Test
    void theFirstAdministratorIsCreatedOnlyOnce() {
        Map<String, String> settings = new HashMap<>(MemoryNode.SECURED);
        settings.put("first.admin.password.file", "first password");
        TestNode fresh = new TestNode(settings);
        fresh.loop.advance(500);
        fresh.logIn("admin", "first password");
        fresh.createTopic("any", 1);

        fresh.deleteUser("admin");
        fresh.stop();
        fresh.start();
        fresh.loop.advance(500);

        assertThat(fresh.logIn("admin", "first password").closure.description()).contains("password is wrong");
    }

    private Client<FetchRequest, FetchResponse> read() {
        Client<FetchRequest, FetchResponse> reader = node.dial(Route.FETCH);
        reader.link.send(FetchRequest.newBuilder()
                .addSubscribe(Subscribe.newBuilder().setPartition(orders).setCreditBytes(1 << 30))
                .build());
        node.loop.advance(20);
        return reader;
    }

    private static long bytesOf(Client<FetchRequest, FetchResponse> reader) {
        return reader.all(FetchResponse::getResultsList).stream()
                .mapToLong(result -> result.getBatches().size())
                .sum();
    }

    private static String saltIn(Client<LoginRequest, LoginResponse> login) {
        return new String(
                Base64.getDecoder()
                        .decode(login.received
                                .get(0)
                                .getToken()
                                .toStringUtf8()
                                .split(",")[1]
                                .substring(2)),
                UTF_8);
    }
}
