package io.keelson.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.Message;
import io.grpc.MethodDescriptor;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.proto.v1.DescribeGroupRequest;
import io.keelson.proto.v1.DescribeTransactionRequest;
import io.keelson.proto.v1.EndTransactionResponse;
import io.keelson.proto.v1.HeartbeatResponse;
import io.keelson.proto.v1.ListOffsetsRequest;
import io.keelson.proto.v1.OffsetQuery;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.StorageResponse;
import io.keelson.proto.v1.TrimResponse;
import io.keelson.wire.Route;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Whatever a task throws halts a real node. Here it fails the test. */
class SenselessRequestsTest {
    private static final int STEPS = 4000;

    private final TestNode node = new TestNode(Map.of(
            "auto.create.topics.enable",
            "true",
            "log.segment.bytes",
            "4096",
            "producer.id.expiration.ms",
            "1000",
            "log.cleanup.policy",
            "compact,delete",
            "log.retention.check.interval.ms",
            "300",
            "log.cleaner.backoff.ms",
            "200",
            "log.cleaner.delete.retention.ms",
            "100",
            "transaction.max.timeout.ms",
            "1000",
            "offsets.topic.num.partitions",
            "2",
            "transaction.state.log.num.partitions",
            "2"));
    private final Map<Route<?, ?>, Client<Message, ?>> streams = new HashMap<>();
    private final List<Client<Message, ?>> calls = new ArrayList<>();

    static LongStream seeds() {
        return LongStream.range(0, Long.getLong("keelson.fuzz.seeds", 6));
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void noRequestHaltsTheNodeOrCostsItMemory(long seed) {
        Random random = new Random(seed);
        PartitionRef kept = node.createTopic("kept", 2);
        node.call(
                Route.DESCRIBE_GROUP,
                DescribeGroupRequest.newBuilder().setGroup("a").build());
        node.call(
                Route.DESCRIBE_TRANSACTION,
                DescribeTransactionRequest.newBuilder().setTransactionalId("a").build());
        Nonsense nonsense = new Nonsense(
                random, kept, List.of(node.firstPartitionOf("__groups"), node.firstPartitionOf("__transactions")));
        List<Route<?, ?>> routes = new ArrayList<>();
        ClientApi.endpoints(List.of())
                .forEach(endpoint ->
                        routes.addAll(Collections.nCopies(endpoint.route().isUnary() ? 1 : 4, endpoint.route())));

        for (int step = 0; step < STEPS; step++) {
            Route<?, ?> route = routes.get(random.nextInt(routes.size()));
            Message request = nonsense.like(prototypeOf(route));
            if (!(request instanceof DeleteTopicRequest deletion
                    && deletion.getName().equals("kept"))) {
                clientOf(route, random).link.send(request);
            }
            node.loop.advance(random.nextInt(8));
            calls.subList(Math.max(0, calls.size() - 2), calls.size())
                    .forEach(call -> call.received.forEach(nonsense::learn));
        }

        node.await("every call has ended", () -> calls.stream().allMatch(call -> call.closure != null));
        assertThatSomeCallsGotPastEveryCheck();
        streams.values().forEach(SenselessRequestsTest::leave);
        node.loop.advance(2000);
        assertThat(node.gauge("broker.transactions.oldest.millis"))
                .as("what hangs")
                .isEqualTo(0L);
        assertThat(node.produceBytes()).isZero();
        assertThat(node.publishBytes()).isZero();
        assertThat(node.fetchBytes()).isZero();

        node.stop();
        node.start();
        OffsetQuery.Builder end = OffsetQuery.newBuilder().setPartition(kept);
        assertThat(node.call(
                                Route.LIST_OFFSETS,
                                ListOffsetsRequest.newBuilder().addQueries(end).build())
                        .getAnswers(0)
                        .getOffset())
                .as("the odd records that were accepted, and recovered")
                .isPositive();
    }

    private void assertThatSomeCallsGotPastEveryCheck() {
        assertThat(calls.stream().<Object>flatMap(call -> call.received.stream()))
                .as("the storage calls that got past every check")
                .anyMatch(response -> response instanceof TrimResponse trim
                        && trim.getResultsList().stream().anyMatch(result -> result.getLogStartOffset() > 0))
                .anyMatch(response -> response instanceof StorageResponse storage
                        && storage.getResultsList().stream()
                                .anyMatch(result -> result.getStorage().getCompactedEndOffset() > 0));
        assertThat(calls.stream().<Object>flatMap(call -> call.received.stream()))
                .as("the calls that reached a coordinator, and those that saw a transaction's records")
                .anyMatch(response ->
                        response instanceof HeartbeatResponse heartbeat && heartbeat.getAssignmentCount() > 0)
                .anyMatch(response -> response instanceof EndTransactionResponse end && end.getCommitted())
                .anyMatch(response -> response instanceof StorageResponse storage
                        && storage.getResultsList().stream()
                                .anyMatch(result -> result.getStorage().getOpenTransactionsCount() > 0));
    }

    /** A stream's client now and then stops reading, starts again, or leaves. */
    @SuppressWarnings("unchecked")
    private Client<Message, ?> clientOf(Route<?, ?> route, Random random) {
        if (route.isUnary()) {
            calls.add(node.dial((Route<Message, ?>) route));
            return calls.get(calls.size() - 1);
        }
        Client<Message, ?> client = streams.get(route);
        if (client == null || client.closure != null || random.nextInt(40) == 0) {
            Optional.ofNullable(client).ifPresent(SenselessRequestsTest::leave);
            client = node.dial((Route<Message, ?>) route);
            streams.put(route, client);
        } else if (random.nextInt(30) == 0) {
            client.link.pause();
        } else if (random.nextInt(15) == 0) {
            client.link.resume();
        }
        return client;
    }

    /** In memory, word of a closure waits behind the messages that the node has yet to read. */
    private static void leave(Client<?, ?> client) {
        client.link.close();
        client.link.resume();
    }

    private static Message prototypeOf(Route<?, ?> route) {
        return (Message)
                ((MethodDescriptor.PrototypeMarshaller<?>) route.method().getRequestMarshaller()).getMessagePrototype();
    }
}
