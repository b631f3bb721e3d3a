package io.keelson.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.broker.MemoryNode;
import io.keelson.kafka.protocol.Api;
import io.keelson.kafka.protocol.Directory;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.kafka.protocol.SignIn;
import io.keelson.model.InternalTopic;
import io.keelson.model.TopicId;
import io.keelson.security.sasl.Conversation;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslAuthenticateResponseData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.message.SaslHandshakeResponseData;
import org.apache.kafka.common.protocol.ApiMessage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every API of the listener, against the rights that it takes. An API with no rule here fails. */
class KafkaRightsTest {
    private static final Pattern DENIAL = Pattern.compile("[eE]rrorCode=(29|30|31|53)\\b");

    /** @param sign what only a caller with the rights is shown, for a listing, which is never denied */
    private record Rule(String api, int version, String sign, List<String> rights, Map<String, Object> changes) {
        Rule with(String field, Object value) {
            Map<String, Object> all = new HashMap<>(changes);
            all.put(field, value);
            return new Rule(api, version, sign, rights, all);
        }
    }

    private static final List<Rule> RULES = List.of(
            rule("Produce", 12, "WRITE TOPIC orders", "WRITE TRANSACTIONAL_ID tx"),
            rule("Fetch", 12, "READ TOPIC orders"),
            rule("Fetch", 16, "READ TOPIC orders"),
            rule("ListOffsets", 7, "DESCRIBE TOPIC orders"),
            rule("OffsetForLeaderEpoch", 4, "DESCRIBE TOPIC orders"),
            rule("Metadata", 9, "DESCRIBE TOPIC orders"),
            rule("Metadata", 12, "DESCRIBE TOPIC orders"),
            listing("Metadata", 12, "orders", "DESCRIBE TOPIC orders").with("topics", null),
            rule("FindCoordinator", 3, "DESCRIBE GROUP billing"),
            rule("FindCoordinator", 3, "DESCRIBE TRANSACTIONAL_ID tx")
                    .with("keyType", (byte) 1)
                    .with("key", "tx"),
            rule("OffsetCommit", 9, "READ GROUP billing", "READ TOPIC orders"),
            rule("TxnOffsetCommit", 5, "READ GROUP billing", "READ TOPIC orders", "WRITE TRANSACTIONAL_ID tx"),
            rule("OffsetFetch", 7, "DESCRIBE GROUP billing", "DESCRIBE TOPIC orders"),
            listing("OffsetFetch", 7, "orders", "DESCRIBE GROUP billing", "DESCRIBE TOPIC orders")
                    .with("topics", null),
            rule("OffsetDelete", 0, "DELETE GROUP billing", "READ TOPIC orders"),
            rule("JoinGroup", 9, "READ GROUP billing"),
            rule("SyncGroup", 5, "READ GROUP billing"),
            rule("Heartbeat", 4, "READ GROUP billing"),
            rule("LeaveGroup", 5, "READ GROUP billing"),
            rule("ConsumerGroupHeartbeat", 1, "READ GROUP billing", "DESCRIBE TOPIC orders")
                    .with("memberId", "m")
                    .with("memberEpoch", 1),
            rule("DescribeGroups", 5, "DESCRIBE GROUP billing"),
            rule("ConsumerGroupDescribe", 1, "DESCRIBE GROUP billing"),
            listing("ListGroups", 3, "billing", "DESCRIBE GROUP billing"),
            rule("DeleteGroups", 2, "DELETE GROUP billing"),
            rule("InitProducerId", 5, "WRITE TRANSACTIONAL_ID tx"),
            rule("InitProducerId", 5, "WRITE TOPIC *").with("transactionalId", null),
            rule("AddPartitionsToTxn", 3, "WRITE TRANSACTIONAL_ID tx", "WRITE TOPIC orders"),
            rule("AddOffsetsToTxn", 4, "WRITE TRANSACTIONAL_ID tx", "READ GROUP billing"),
            rule("EndTxn", 5, "WRITE TRANSACTIONAL_ID tx"),
            rule("WriteTxnMarkers", 1, "ALTER CLUSTER", "DESCRIBE TOPIC orders"),
            rule("DescribeProducers", 0, "READ TOPIC orders"),
            rule("DescribeTransactions", 0, "DESCRIBE TRANSACTIONAL_ID tx"),
            listing("ListTransactions", 1, "tx", "DESCRIBE TRANSACTIONAL_ID tx")
                    .with("stateFilters", List.of())
                    .with("producerIdFilters", List.of()),
            rule("CreateTopics", 7, "CREATE TOPIC orders"),
            rule("CreatePartitions", 3, "ALTER TOPIC orders"),
            rule("DeleteTopics", 5, "DELETE TOPIC orders"),
            rule("DeleteRecords", 2, "DELETE TOPIC orders"),
            rule("DescribeConfigs", 4, "DESCRIBE_CONFIGS TOPIC orders"),
            rule("DescribeConfigs", 4, "DESCRIBE_CONFIGS CLUSTER").with("resourceType", (byte) 4),
            rule("AlterConfigs", 2, "ALTER_CONFIGS TOPIC orders"),
            rule("IncrementalAlterConfigs", 1, "ALTER_CONFIGS TOPIC orders"),
            rule("DescribeLogDirs", 3, "DESCRIBE CLUSTER"),
            rule("ElectLeaders", 2, "ALTER CLUSTER", "DESCRIBE TOPIC orders"),
            rule("AlterPartitionReassignments", 1, "ALTER CLUSTER", "DESCRIBE TOPIC orders"),
            rule("ListPartitionReassignments", 0, "DESCRIBE CLUSTER"),
            rule("DescribeQuorum", 2, "DESCRIBE CLUSTER").with("topicName", "__cluster_metadata"),
            rule("DescribeCluster", 2),
            rule("DescribeAcls", 3, "DESCRIBE CLUSTER"),
            rule("CreateAcls", 3, "ALTER CLUSTER"),
            rule("DeleteAcls", 3, "ALTER CLUSTER"),
            rule("DescribeClientQuotas", 1, "DESCRIBE_CONFIGS CLUSTER"),
            rule("AlterClientQuotas", 1, "ALTER_CONFIGS CLUSTER"),
            rule("DescribeUserScramCredentials", 0, "DESCRIBE CLUSTER"),
            rule("AlterUserScramCredentials", 0, "ALTER CLUSTER").with("deletions", List.of()));

    private KafkaNode node;
    private TopicId orders;

    @AfterEach
    void stop() {
        Optional.ofNullable(node).ifPresent(KafkaNode::stop);
    }

    static Stream<String> apis() {
        return KafkaApis.ALL.values().stream()
                .filter(api -> !SignIn.precedesLogin(api.key()))
                .map(Api::name);
    }

    @ParameterizedTest
    @MethodSource("apis")
    void anApiServesExactlyThoseWithItsRights(String api) {
        List<Rule> rules = RULES.stream().filter(rule -> rule.api.equals(api)).toList();
        assertThat(rules).as("the rules of " + api).isNotEmpty();
        for (Rule rule : rules) {
            startNode();
            KafkaClient stranger = node.connect().send(requestOf(rule), rule.version);
            assertThat(stranger.isOpen() || stranger.hasReply()).isFalse();

            for (String right : rule.rights) {
                assertRefused(rule, List.of());
                assertRefused(
                        rule,
                        rule.rights.stream()
                                .filter(other -> !other.equals(right))
                                .toList());
                assertRefused(rule, List.of("ALL TOPIC *", "ALL GROUP *", "ALL TRANSACTIONAL_ID *", "!" + right));
            }

            assertThat(replyTo(rule, rule.rights))
                    .as("%s", rule)
                    .contains(rule.sign)
                    .doesNotContainPattern(DENIAL);
        }
    }

    @Test
    void aWrongProofIsToldSoAndOpensNothing() {
        startNode();
        KafkaClient client = node.connect();

        SaslAuthenticateResponseData last = logIn(client, "ann", "wrong");
        node.loop.advance(10);

        assertThat(last.errorCode()).isEqualTo(KafkaError.SASL_AUTHENTICATION_FAILED.code());
        assertThat(last.errorMessage()).contains("password is wrong");
        assertThat(client.isOpen()).isFalse();
    }

    @Test
    void aConnectionMayLogInAgainButNotAsAnotherAndEndsWithItsUser() {
        startNode();
        node.addUser("bob", List.of());
        KafkaClient turncoat = connectAsAnn();
        assertThat(logIn(turncoat, "ann", MemoryNode.PASSWORD).errorCode()).isZero();
        assertThat(logIn(turncoat, "bob", MemoryNode.PASSWORD).errorMessage()).contains("cannot change its user");

        KafkaClient client = connectAsAnn();
        node.deleteUser("ann");
        assertThat(client.isOpen()).isFalse();
    }

    @Test
    void plainIsNotOfferedWithoutTls() {
        startNode();

        SaslHandshakeResponseData offer = node.connect().call(new SaslHandshakeRequestData().setMechanism("PLAIN"), 1);

        assertThat(offer.errorCode()).isEqualTo(KafkaError.UNSUPPORTED_SASL_MECHANISM.code());
        assertThat(offer.mechanisms()).containsExactly("SCRAM-SHA-256", "SCRAM-SHA-512");
    }

    @Test
    void afterTheFirstVersionOfTheHandshakeTokensTravelBare() {
        startNode();
        KafkaClient client = node.connect();
        Conversation proof = MemoryNode.proofOf("ann", MemoryNode.PASSWORD);
        client.call(new SaslHandshakeRequestData().setMechanism("SCRAM-SHA-256"), 0);

        for (byte[] token = proof.answer(new byte[0]); !proof.isComplete(); ) {
            client.sendBytes(ByteBuffer.allocate(4 + token.length)
                    .putInt(token.length)
                    .put(token)
                    .array());
            token = proof.answer(client.receiveBytes().array());
        }

        assertThat(client.<ApiMessage>call(requestOf(rule("DescribeCluster", 2)), 2)
                        .toString())
                .contains("node1");

        client.call(new SaslHandshakeRequestData().setMechanism("SCRAM-SHA-256"), 0);
        assertThat(client.sendBytes(new byte[] {127, 0, 0, 0}).isOpen())
                .as("after announcing a huge one")
                .isFalse();
    }

    @ParameterizedTest
    @CsvSource({"Produce, producer_byte_rate", "Fetch, consumer_byte_rate", "Metadata, request_rate"})
    void aFloodIsHeldToItsQuotaWithNoError(String api, String limit) {
        startNode();
        node.addUser("ann", List.of("ALL TOPIC *"));
        KafkaClient client = connectAsAnn();
        client.call(requestOf(rule("Produce", 12).with("transactionalId", null)), 12);
        int batchBytes = Batches.of("x").sizeBytes();
        node.setQuota("ann", limit, limit.equals("request_rate") ? 100 : 100L * batchBytes);

        int served = 0;
        for (long endMillis = node.loop.nowMillis() + 20_000; node.loop.nowMillis() < endMillis; served++) {
            String reply = client.<ApiMessage>call(requestOf(rule(api, 12).with("transactionalId", null)), 12)
                    .toString();
            assertThat(reply).doesNotContainPattern("errorCode=[^0]");
        }

        assertThat(served).isBetween(1900, 2200);
    }

    private void startNode() {
        stop();
        node = new KafkaNode(MemoryNode.SECURED);
        orders = node.createTopic("orders", 1);
        node.startCoordinators(InternalTopic.GROUPS);
        node.startCoordinators(InternalTopic.TRANSACTIONS);
        replyTo(rule("OffsetCommit", 9), List.of("ALL TOPIC *", "ALL GROUP *"));
        replyTo(rule("InitProducerId", 5), List.of("ALL TRANSACTIONAL_ID *"));
    }

    private void assertRefused(Rule rule, List<String> rights) {
        String reply = replyTo(rule, rights);
        if (rule.sign.isEmpty()) {
            assertThat(reply).as("%s with %s", rule, rights).containsPattern(DENIAL);
        } else {
            assertThat(reply).as("%s with %s", rule, rights).doesNotContain("'" + rule.sign + "'");
        }
    }

    private String replyTo(Rule rule, List<String> rights) {
        node.addUser("ann", rights);
        return connectAsAnn().<ApiMessage>call(requestOf(rule), rule.version).toString();
    }

    private KafkaClient connectAsAnn() {
        KafkaClient client = node.connect();
        assertThat(logIn(client, "ann", MemoryNode.PASSWORD).errorCode()).isZero();
        return client;
    }

    private static SaslAuthenticateResponseData logIn(KafkaClient client, String user, String password) {
        Conversation proof = MemoryNode.proofOf(user, password);
        client.call(new SaslHandshakeRequestData().setMechanism("SCRAM-SHA-256"), 1);
        SaslAuthenticateResponseData challenge =
                client.call(new SaslAuthenticateRequestData().setAuthBytes(proof.answer(new byte[0])), 2);
        return client.call(new SaslAuthenticateRequestData().setAuthBytes(proof.answer(challenge.authBytes())), 2);
    }

    private ApiMessage requestOf(Rule rule) {
        Api<?, ?> api = KafkaApis.ALL.values().stream()
                .filter(each -> each.name().equals(rule.api))
                .findFirst()
                .orElseThrow();
        return new Specimens(Directory.uuidOf(orders), rule.changes)
                .of(api.blank().get(), rule.version);
    }

    private static Rule rule(String api, int version, String... rights) {
        return listing(api, version, "", rights);
    }

    private static Rule listing(String api, int version, String sign, String... rights) {
        return new Rule(api, version, sign, List.of(rights), Map.of());
    }
}
