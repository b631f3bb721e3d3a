package io.keelson.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Message;
import com.google.protobuf.TextFormat;
import io.grpc.MethodDescriptor;
import io.keelson.broker.MemoryNode;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.wire.Endpoint;
import io.keelson.wire.Route;
import java.lang.reflect.Field;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Every method of the client port, against the rights that it takes. A method with no rule here fails. */
class RightsTest {
    private static final String TRANSACTION = "transaction {transactional_id: 'tx' producer_id: 1}";
    private static final String WRITE = "batches {$P batch: 'x'}";

    /**
     * In the request, $P is the partition of orders, $ID its topic's id, and $NOW the time.
     *
     * @param sign what only a caller with the rights is shown, for a listing, which is never denied
     */
    private record Rule(Route<?, ?> route, String request, String sign, List<String> rights) {}

    private static final List<Rule> RULES = List.of(
            rule(Route.PRODUCE, WRITE, "WRITE TOPIC orders"),
            rule(Route.PRODUCE, WRITE + " transactional_id: 'tx'", "WRITE TOPIC orders", "WRITE TRANSACTIONAL_ID tx"),
            rule(Route.FETCH, "subscribe {$P credit_bytes: 100}", "READ TOPIC orders"),
            rule(Route.LIST_OFFSETS, "queries {$P}", "DESCRIBE TOPIC orders"),
            rule(Route.NEW_PRODUCER_ID, "", "WRITE TOPIC any..."),
            rule(Route.NEW_PRODUCER_ID, "", "IDEMPOTENT_WRITE CLUSTER"),
            rule(Route.WATCH_METADATA, "topics: 'orders'", "DESCRIBE TOPIC orders"),
            rule(Route.WATCH_METADATA, "topics: 'new' create_missing: true", "DESCRIBE TOPIC new", "CREATE TOPIC new"),
            rule(Route.DESCRIBE, "topics: 'absent'", "DESCRIBE TOPIC absent"),
            listing(Route.DESCRIBE, "all_topics: true", "orders", "DESCRIBE TOPIC orders"),
            listing(
                    Route.DESCRIBE,
                    "topics: 'orders'",
                    "retention.ms",
                    "DESCRIBE TOPIC orders",
                    "DESCRIBE_CONFIGS TOPIC orders"),
            rule(Route.CREATE_TOPIC, "name: 'new'", "CREATE TOPIC new"),
            rule(Route.CREATE_TOPIC, "name: 'new'", "CREATE CLUSTER"),
            rule(Route.ALTER_TOPIC, "name: 'orders' partitions: 2", "ALTER TOPIC orders"),
            rule(
                    Route.ALTER_TOPIC,
                    "name: 'orders' partitions: 2 reset: 'retention.ms'",
                    "ALTER TOPIC orders",
                    "ALTER_CONFIGS TOPIC orders"),
            rule(Route.ALTER_TOPIC, "name: 'orders' reset_others: true", "ALTER_CONFIGS TOPIC orders"),
            rule(Route.DELETE_TOPIC, "name: 'orders'", "DELETE TOPIC orders"),
            rule(Route.DELETE_TOPIC, "name: 'mine' id {$ID}", "DELETE TOPIC orders"),
            rule(Route.ELECT_LEADER, "topic: 'orders' partitions: 0", "ALTER CLUSTER"),
            rule(Route.ALTER_TOPIC, "name: 'orders' replication_factor: 1", "ALTER CLUSTER"),
            rule(Route.MOVE_REPLICAS, "topic: 'orders' partitions {nodes: 1}", "ALTER CLUSTER"),
            rule(Route.BALANCE, "", "ALTER CLUSTER"),
            rule(Route.BALANCE, "dry_run: true", "DESCRIBE CLUSTER"),
            rule(Route.CHANGE_NODE, "node_id: 1", "ALTER CLUSTER"),
            rule(Route.FINALIZE_FORMAT, "version: 1", "ALTER CLUSTER"),
            rule(Route.UNDELETE_TOPIC, "name: 'orders' id {$ID}", "DELETE TOPIC orders", "CREATE TOPIC orders"),
            listing(Route.LIST_DELETED_TOPICS, "", "retired", "DESCRIBE TOPIC retired"),
            rule(Route.DESCRIBE_ACTIVITY, "", "DESCRIBE CLUSTER"),
            rule(Route.DESCRIBE_STORAGE, "partitions {topic_id {$ID}} with_segments: true", "DESCRIBE TOPIC orders"),
            rule(Route.CHECK_STOP, "node_ids: 1", "DESCRIBE CLUSTER"),
            rule(Route.CHANGE_QUORUM, "node_id: 1 voter: true", "ALTER CLUSTER"),
            rule(Route.DESCRIBE_QUORUM, "", "DESCRIBE CLUSTER"),
            rule(Route.CONFIGURE_CLUSTER, "reset: 'balance.enable'", "ALTER_CONFIGS CLUSTER"),
            rule(Route.LIST_CLUSTER_SETTINGS, "", "DESCRIBE_CONFIGS CLUSTER"),
            rule(Route.TRIM, "partitions {$P}", "DELETE TOPIC orders"),
            rule(Route.COMPACT, "partitions {topic_id {$ID}}", "ALTER TOPIC orders"),
            rule(Route.DESCRIBE_STORAGE, "partitions {topic_id {$ID}}", "DESCRIBE TOPIC orders"),
            rule(Route.HEARTBEAT, joining("topics: 'orders'"), "READ GROUP other...", "DESCRIBE TOPIC orders"),
            listing(
                    Route.HEARTBEAT,
                    joining("pattern: '.*' principal: 'User:admin'"),
                    "orders",
                    "READ GROUP other...",
                    "DESCRIBE TOPIC orders"),
            rule(Route.COMMIT_OFFSETS, "group: 'billing' offsets {$P}", "READ GROUP billing", "READ TOPIC orders"),
            rule(
                    Route.COMMIT_OFFSETS,
                    "group: 'billing' offsets {$P} " + TRANSACTION,
                    "READ GROUP billing",
                    "READ TOPIC orders",
                    "WRITE TRANSACTIONAL_ID tx"),
            rule(
                    Route.FETCH_OFFSETS,
                    "group: 'billing' partitions {topic_id {$ID}}",
                    "DESCRIBE GROUP billing",
                    "DESCRIBE TOPIC orders"),
            listing(Route.LIST_GROUPS, "", "billing", "DESCRIBE GROUP billing"),
            listing(Route.LIST_GROUPS, "", "billing", "DESCRIBE CLUSTER"),
            rule(Route.DESCRIBE_GROUP, "group: 'billing'", "DESCRIBE GROUP billing"),
            listing(
                    Route.DESCRIBE_GROUP,
                    "group: 'billing'",
                    "orders",
                    "DESCRIBE GROUP billing",
                    "DESCRIBE TOPIC orders"),
            rule(Route.DELETE_GROUP, "group: 'billing'", "DELETE GROUP billing"),
            rule(
                    Route.INIT_TRANSACTIONS,
                    "transactional_id: 'tx' timeout_millis: 1000 instance {low: 1}",
                    "WRITE TRANSACTIONAL_ID tx"),
            rule(Route.END_TRANSACTION, TRANSACTION, "WRITE TRANSACTIONAL_ID tx"),
            listing(Route.LIST_TRANSACTIONS, "", "tx", "DESCRIBE TRANSACTIONAL_ID tx"),
            rule(Route.DESCRIBE_TRANSACTION, "transactional_id: 'tx'", "DESCRIBE TRANSACTIONAL_ID tx"),
            rule(Route.ABORT_TRANSACTION, TRANSACTION, "WRITE TRANSACTIONAL_ID tx"),
            rule(Route.ABORT_TRANSACTION, "hanging {$P producer_id: 7}", "ALTER CLUSTER"),
            rule(Route.ALTER_USERS, "changes {name: 'admin' remove: SHA_512}", "ALTER CLUSTER"),
            rule(Route.LIST_USERS, "", "DESCRIBE CLUSTER"),
            rule(
                    Route.ALTER_ACLS,
                    "add {principal: 'User:x' host: '*' operation: ALL resource: CLUSTER name: '*'}",
                    "ALTER CLUSTER"),
            rule(Route.LIST_ACLS, "", "DESCRIBE CLUSTER"),
            rule(Route.ALTER_QUOTAS, "changes {tenant {user: 'x'} remove: 'request_rate'}", "ALTER_CONFIGS CLUSTER"),
            rule(Route.LIST_QUOTAS, "", "DESCRIBE_CONFIGS CLUSTER"),
            rule(Route.PUBLISH, "topic: 'orders' records {value: 'x'}", "WRITE TOPIC orders"),
            rule(
                    Route.READ,
                    "topic: 'orders' group: 'billing' until_end: true",
                    "READ TOPIC orders",
                    "DESCRIBE GROUP billing"),
            rule(
                    Route.COMMIT,
                    "group: 'billing' topic: 'orders' offsets {}",
                    "READ GROUP billing",
                    "READ TOPIC orders"),
            rule(
                    Route.GET_COMMITTED,
                    "group: 'billing' topic: 'orders'",
                    "DESCRIBE GROUP billing",
                    "DESCRIBE TOPIC orders"),
            rule(Route.LOCATE, "topic: 'orders'", "DESCRIBE TOPIC orders"),
            rule(Route.NEW_PRODUCER, "", "WRITE TOPIC orders"));

    private TestNode node;
    private PartitionRef orders;

    /** Login is how a caller gets credentials. */
    static Stream<Route<?, ?>> routes() {
        return ClientApi.endpoints(List.of()).stream()
                .<Route<?, ?>>map(Endpoint::route)
                .filter(route -> !route.equals(Route.LOGIN));
    }

    @ParameterizedTest
    @MethodSource("routes")
    void aMethodServesExactlyThoseWithItsRights(Route<?, ?> route) throws Exception {
        List<Rule> rules =
                RULES.stream().filter(rule -> rule.route.equals(route)).toList();
        assertThat(rules).as("the rules of " + route).isNotEmpty();
        for (Rule rule : rules) {
            startNode();
            node.line = new TestLine();
            assertThat(outcomeOf(route, rule.request)).startsWith("[] NOT_AUTHENTICATED");

            assertRefused(rule, List.of());
            for (String right : rule.rights) {
                assertRefused(
                        rule,
                        Stream.of("ALL TOPIC *", "ALL GROUP *", "ALL TRANSACTIONAL_ID *", "!" + right)
                                .filter(other -> !route.name().contains("NewProducer") && !right.endsWith("CLUSTER"))
                                .toList());
                assertRefused(
                        rule,
                        rule.rights.stream()
                                .filter(other -> !other.equals(right))
                                .toList());
            }

            node.become("ann", rule.rights.toArray(String[]::new));
            assertThat(outcomeOf(route, rule.request))
                    .as("%s", rule)
                    .contains(rule.sign)
                    .doesNotContain("_DENIED", "AUTHENTICATED", "UNAVAILABLE");
        }
    }

    @Test
    void theClientPortServesEveryPublicMethodAndNoneOfThePeers() throws IllegalAccessException {
        List<String> served = ClientApi.endpoints(List.of()).stream()
                .map(endpoint -> endpoint.route().name())
                .toList();
        for (Field field : Route.class.getFields()) {
            Route<?, ?> route = (Route<?, ?>) field.get(null);
            assertThat(served.contains(route.name()))
                    .as(route.name())
                    .isEqualTo(!route.name().startsWith("keelson.peer."));
        }
    }

    private void startNode() throws Exception {
        Map<String, String> settings = new HashMap<>(MemoryNode.SECURED);
        settings.putAll(Map.of("auto.create.topics.enable", "true", "group.initial.rebalance.delay.ms", "0"));
        node = new TestNode(settings);
        node.become("admin", "ALL TOPIC *", "ALL GROUP *", "ALL TRANSACTIONAL_ID *");
        orders = node.createTopic("orders", 1);
        node.createTopic("retired", 1);
        outcomeOf(Route.DELETE_TOPIC, "name: 'retired'");
        for (int attempt = 0; attempt < 2; attempt++) {
            outcomeOf(Route.COMMIT_OFFSETS, "group: 'billing' offsets {$P}");
            outcomeOf(Route.INIT_TRANSACTIONS, "transactional_id: 'tx' timeout_millis: 1000 instance {low: 1}");
        }
    }

    private void assertRefused(Rule rule, List<String> rights) throws Exception {
        node.become("ann", rights.toArray(String[]::new));
        String outcome = outcomeOf(rule.route, rule.request);
        if (rule.sign.isEmpty()) {
            assertThat(outcome).as("%s with %s", rule, rights).contains("_DENIED");
        } else {
            // A denial repeats the names of the request.
            assertThat(outcome.replaceAll("message: .*|DENIED: .*", ""))
                    .as("%s with %s", rule, rights)
                    .doesNotContain(rule.sign);
        }
    }

    @SuppressWarnings("unchecked")
    private String outcomeOf(Route<?, ?> route, String text) throws TextFormat.ParseException {
        Message.Builder request = ((Message) ((MethodDescriptor.PrototypeMarshaller<?>)
                                route.method().getRequestMarshaller())
                        .getMessagePrototype())
                .toBuilder();
        TextFormat.merge(
                text.replace("$P", "partition {topic_id {$ID}}")
                        .replace("$ID", orders.getTopicId().toString())
                        .replace("$NOW", "" + node.loop.nowMillis()),
                request);
        Client<Message, ?> client = node.dial((Route<Message, ?>) route);
        client.link.send(request.build());
        node.loop.advance(300);
        assertThat(client.received.isEmpty() && client.closure == null)
                .as("silence")
                .isFalse();
        client.link.close();
        return client.received + " " + (client.closure == null ? "" : client.closure.description());
    }

    private static String joining(String subscription) {
        return ("group: 'other$NOW' member_id: 'm' enrolment {%s session_timeout_millis:"
                        + " 6000 rebalance_timeout_millis: 6000}")
                .formatted(subscription);
    }

    private static Rule rule(Route<?, ?> route, String request, String... rights) {
        return new Rule(route, request, "", List.of(rights));
    }

    private static Rule listing(Route<?, ?> route, String request, String sign, String... rights) {
        return new Rule(route, request, sign, List.of(rights));
    }
}
