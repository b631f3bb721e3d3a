package io.keelson.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.batch.RecordBatch;
import io.keelson.proto.v1.Credit;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.proto.v1.FetchPacing;
import io.keelson.proto.v1.FetchRequest;
import io.keelson.proto.v1.FetchResponse;
import io.keelson.proto.v1.FetchResult;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.Subscribe;
import io.keelson.wire.Route;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class FetchSessionTest {
    private static final List<String> LARGE_LOG = Collections.nCopies(20, "x".repeat(1_000_000));

    private final TestNode node = new TestNode(Map.of());
    private final PartitionRef partition = node.createTopic("orders", 1);

    @Test
    void theFirstResultComesAtOnceEvenIfEveryFieldOfItIsZero() {
        var consumer = subscribe(100);

        node.loop.advance(10);

        assertThat(consumer.all(FetchResponse::getResultsList)).containsExactly(FetchResult.getDefaultInstance());
    }

    @Test
    void recordsFlowOnlyWhileThereIsCredit() {
        node.write(partition, List.of("a", "b", "c"));
        var consumer = subscribe(1);
        node.loop.advance(100);
        assertThat(valuesOf(consumer)).containsExactly("a");

        credit(consumer, Integer.MIN_VALUE);
        assertThat(valuesOf(consumer)).containsExactly("a");

        credit(consumer, Integer.MAX_VALUE);
        credit(consumer, Integer.MAX_VALUE);
        assertThat(valuesOf(consumer)).containsExactly("a", "b", "c");
        assertThat(node.fetchBytes()).isZero();
    }

    @Test
    void fewBytesWaitForThePacingsDeadline() {
        node.write(partition, List.of("a"));
        var consumer = node.dial(Route.FETCH);
        consumer.link.send(subscription(1 << 20).setPacing(pacing(1000, 500)).build());

        node.loop.advance(450);
        assertThat(valuesOf(consumer)).isEmpty();
        node.loop.advance(100);
        assertThat(valuesOf(consumer)).containsExactly("a");
    }

    @Test
    void aNewPacingAppliesToWhatHasAlreadyGathered() {
        node.write(partition, List.of("a"));
        var consumer = node.dial(Route.FETCH);
        consumer.link.send(subscription(1 << 20).setPacing(pacing(1000, 50_000)).build());
        node.loop.advance(100);

        consumer.link.send(
                FetchRequest.newBuilder().setPacing(pacing(1000, 200)).build());

        node.loop.advance(150);
        assertThat(valuesOf(consumer)).containsExactly("a");
    }

    @Test
    void aConsumerThatStopsReadingHoldsBackLittleAndMissesNothing() {
        node.write(partition, LARGE_LOG);
        var consumer = subscribe(Integer.MAX_VALUE);
        consumer.link.pause();
        node.loop.advance(10_000);
        assertThat(node.fetchBytes()).isBetween(1L, 3L << 20);

        consumer.link.resume();

        node.await("every record", () -> valuesOf(consumer).size() == LARGE_LOG.size());
        assertThat(node.fetchBytes()).isZero();
    }

    @Test
    void consumersThatNeverReadAreCutOffSoThatAnotherCanRead() {
        node.write(partition, LARGE_LOG);
        var stalled =
                IntStream.range(0, 24).mapToObj(index -> node.dial(Route.FETCH)).toList();
        stalled.forEach(consumer -> consumer.link.pause());
        node.loop.advance(2500); // Heartbeats all but fill their links.
        stalled.forEach(
                consumer -> consumer.link.send(subscription(Integer.MAX_VALUE).build()));
        node.loop.advance(100);
        assertThat(node.fetchBytes()).isBetween(16L << 20, 20L << 20);

        var reader = subscribe(Integer.MAX_VALUE);
        node.await("every record", () -> valuesOf(reader).size() == LARGE_LOG.size());

        stalled.forEach(consumer -> consumer.link.resume());
        node.await("the budget is empty", () -> node.fetchBytes() == 0);
        node.await(
                "a stalled consumer learns why",
                () -> stalled.stream()
                        .anyMatch(consumer -> consumer.closure != null
                                && consumer.closure.description().contains("stopped reading")));
    }

    @Test
    void aConsumerThatLeavesDuringAReadGivesItsMemoryBack() {
        node.write(partition, List.of("a"));
        node.stop();
        node.start();
        node.holdDisk();
        var consumer = subscribe(100);
        node.loop.advance(10);
        assertThat(node.fetchBytes()).isPositive();

        consumer.link.close();
        node.loop.advance(10);
        node.releaseDisk();
        node.loop.advance(10);

        assertThat(node.fetchBytes()).isZero();
    }

    @Test
    void deletingTheTopicEndsASubscriptionThatWaitsForRecords() {
        var consumer = subscribe(100);
        node.loop.advance(10);

        node.call(
                Route.DELETE_TOPIC,
                DeleteTopicRequest.newBuilder().setName("orders").build());

        node.await(
                "a failure",
                () -> consumer.all(FetchResponse::getResultsList).stream().anyMatch(FetchResult::hasFailure));
    }

    @Test
    void tooManySubscriptionsEndTheStream() {
        var consumer = node.dial(Route.FETCH);
        consumer.link.send(FetchRequest.newBuilder()
                .addAllSubscribe(Collections.nCopies(20_001, Subscribe.getDefaultInstance()))
                .build());

        node.await("the end of the stream", () -> consumer.closure != null);

        assertThat(consumer.closure.description()).contains("at most 20000 subscriptions");
        assertThat(node.fetchBytes()).isZero();
    }

    private Client<FetchRequest, FetchResponse> subscribe(int creditBytes) {
        var consumer = node.dial(Route.FETCH);
        consumer.link.send(subscription(creditBytes).build());
        return consumer;
    }

    private FetchRequest.Builder subscription(int creditBytes) {
        return FetchRequest.newBuilder()
                .addSubscribe(Subscribe.newBuilder().setPartition(partition).setCreditBytes(creditBytes));
    }

    private void credit(Client<FetchRequest, FetchResponse> consumer, int bytes) {
        consumer.link.send(FetchRequest.newBuilder()
                .addCredits(Credit.newBuilder().setBytes(bytes))
                .build());
        node.loop.advance(100);
    }

    private static FetchPacing.Builder pacing(int minBytes, int maxWaitMillis) {
        return FetchPacing.newBuilder().setMinBytes(minBytes).setMaxWaitMillis(maxWaitMillis);
    }

    private static List<String> valuesOf(Client<FetchRequest, FetchResponse> consumer) {
        return consumer.all(FetchResponse::getResultsList).stream()
                .flatMap(result ->
                        Batches.valuesOf(RecordBatch.split(
                                        ByteBuffer.wrap(result.getBatches().toByteArray())))
                                .stream())
                .toList();
    }
}
