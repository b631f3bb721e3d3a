package io.keelson.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.ListOffsetsRequest;
import io.keelson.proto.v1.OffsetQuery;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.ProduceBatch;
import io.keelson.proto.v1.ProduceRequest;
import io.keelson.proto.v1.ProduceResponse;
import io.keelson.proto.v1.ProduceResult;
import io.keelson.wire.Route;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ProduceSessionTest {
    private static final int LOOP_BUDGET_BYTES = 64 << 10;
    private static final String VALUE = "x".repeat(4000);
    private static final int BATCH_BYTES = 5000;

    private final TestNode node =
            new TestNode(Map.of("queued.max.request.bytes", String.valueOf(2 * LOOP_BUDGET_BYTES)));
    private final PartitionRef partition = node.createTopic("orders", 1);

    @Test
    void oneProducerGetsHalfOfTheBudgetAndResumesInOrder() {
        node.holdDisk();
        var producer = send(100);
        node.loop.advance(100);
        assertThat(node.produceBytes()).isBetween(LOOP_BUDGET_BYTES / 2L, LOOP_BUDGET_BYTES / 2L + BATCH_BYTES);

        node.releaseDisk();
        node.await("every result", () -> resultsOf(producer).size() == 100);

        assertThat(resultsOf(producer))
                .extracting(ProduceResult::getBaseOffset)
                .isEqualTo(LongStream.range(0, 100).boxed().toList());
        assertThat(node.produceBytes()).isZero();
    }

    @Test
    void everyProducerThatWaitsForMemoryGetsItsTurnThoughOthersLeave() {
        node.holdDisk();
        var producers = IntStream.range(0, 12).mapToObj(index -> send(20)).toList();
        node.loop.advance(100);
        assertThat(node.produceBytes()).isBetween((long) LOOP_BUDGET_BYTES, 2L * LOOP_BUDGET_BYTES);

        producers.subList(0, 6).forEach(producer -> producer.link.close());
        node.releaseDisk();

        for (var producer : producers.subList(6, 12)) {
            node.await("every result", () -> resultsOf(producer).size() == 20);
            assertThat(resultsOf(producer)).noneMatch(ProduceResult::hasFailure);
        }
        node.await("the budget is empty", () -> node.produceBytes() == 0);
    }

    @Test
    void aProducerThatTakesNoResultsIsNotReadUntilItDoes() {
        var producer = node.dial(Route.PRODUCE);
        producer.link.pause();
        for (int sent = 0; sent < 100; sent++) {
            producer.link.send(TestNode.writeOf(partition, "a"));
            node.loop.advance(5);
        }
        assertThat(endOffset()).isLessThan(20);

        producer.link.resume();

        node.await("every result", () -> resultsOf(producer).size() == 100);
    }

    @Test
    void withoutAcknowledgementsOnlyARefusalIsAnswered() {
        var producer = node.dial(Route.PRODUCE);
        producer.link.send(TestNode.writeOf(partition, "a").toBuilder()
                .setAcks(Acks.ACKS_NONE)
                .addBatches(ProduceBatch.newBuilder().setTag(7).setPartition(partition))
                .build());
        node.loop.advance(100);

        assertThat(resultsOf(producer)).singleElement().satisfies(result -> {
            assertThat(result.getTag()).isEqualTo(7);
            assertThat(result.getFailure().getCode()).isEqualTo(ErrorCode.CORRUPT_BATCH);
        });
        assertThat(endOffset()).isEqualTo(1);
    }

    @Test
    void anUnknownValueOfAcksEndsTheStreamAndWritesNothing() {
        var producer = node.dial(Route.PRODUCE);
        producer.link.send(
                TestNode.writeOf(partition, "a").toBuilder().setAcksValue(9).build());

        node.await("the end of the stream", () -> producer.closure != null);

        assertThat(producer.closure.description()).contains("acks");
        assertThat(endOffset()).isZero();
    }

    @Test
    void deletingTheTopicAnswersTheWritesThatWaitAndFreesTheirMemory() {
        node.holdDisk();
        var producer = send(3);
        node.loop.advance(10);

        node.call(
                Route.DELETE_TOPIC,
                DeleteTopicRequest.newBuilder().setName("orders").build());

        node.await("every result", () -> resultsOf(producer).size() == 3);
        assertThat(resultsOf(producer)).allMatch(ProduceResult::hasFailure);
        assertThat(node.produceBytes()).isZero();
    }

    private Client<ProduceRequest, ProduceResponse> send(int batches) {
        var producer = node.dial(Route.PRODUCE);
        IntStream.range(0, batches).forEach(index -> producer.link.send(TestNode.writeOf(partition, VALUE)));
        return producer;
    }

    private long endOffset() {
        return node.call(
                        Route.LIST_OFFSETS,
                        ListOffsetsRequest.newBuilder()
                                .addQueries(OffsetQuery.newBuilder().setPartition(partition))
                                .build())
                .getAnswers(0)
                .getOffset();
    }

    private static List<ProduceResult> resultsOf(Client<ProduceRequest, ProduceResponse> producer) {
        return producer.all(ProduceResponse::getResultsList);
    }
}
