package io.keelson.client.produce;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.RecordBatch;
import io.keelson.client.Acks;
import io.keelson.client.FakeCluster;
import io.keelson.client.FakeNode.Fate;
import io.keelson.client.FakePartition;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.Reason;
import io.keelson.client.Receipt;
import io.keelson.client.Stage;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.model.Limits;
import io.keelson.settings.ClientSettings;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every record here is a batch of its own. */
class DeliveryTest {
    private final Stage stage = new Stage();
    private final FakeCluster cluster = stage.cluster;
    private final FakePartition orders =
            cluster.create("orders", 2).partitions().get(0);
    private Sender sender;

    @Test
    void theFirstBatchGoesAloneAndThenEachPartitionHasAFullWindow() {
        connect();
        cluster.fate = batch -> Fate.ANSWER_LATE;
        IntStream.range(0, 100).forEach(i -> sender.offer(i % 2, null, "" + i));

        stage.loop.advance(200);
        assertThat(cluster.received).hasSize(2);
        stage.loop.advance(200);
        assertThat(cluster.received).hasSize(2 + 2 * Limits.MAX_BATCHES_IN_FLIGHT);
    }

    @Test
    void batchesWhoseAnswersDiedWithTheLeaderAreWrittenOnceAndAtOnce() {
        warmUp();
        cluster.fate = batch -> Fate.WRITE_AND_SAY_NOTHING;
        sender.send("a", "b", "c");
        stage.loop.advance(10);
        stage.kill(1);
        stage.loop.advance(700);
        cluster.fate = batch -> Fate.ANSWER;

        cluster.elect(orders, 2);

        assertThat(sender.awaitOutcomes()).isLessThan(15);
        assertThat(orders.values()).containsExactly("first", "a", "b", "c");
        assertThat(sender.receipts.get("c"))
                .extracting(Receipt::partition, Receipt::offset, Receipt::acks)
                .containsExactly(new TopicPartition("orders", 0), OptionalLong.of(3), Acks.ALL);
    }

    @Test
    void aSilentLeaderIsLeftAsSoonAsThereIsANewOne() {
        warmUp();
        stage.silence(1);
        sender.send("a");
        stage.loop.advance(100);

        cluster.elect(orders, 2);

        assertThat(sender.awaitOutcomes()).isLessThan(15);
    }

    @Test
    void aRefusalInMidPipelineIsResentInOrder() {
        warmUp();
        script(Fate.ANSWER_LATE, Fate.REFUSE);

        sender.send("a", "b", "c", "d").awaitOutcomes();

        assertThat(orders.values()).containsExactly("first", "a", "b", "c", "d");
        assertThat(orders.log).allMatch(batch -> batch.producerEpoch() == 0);
    }

    @Test
    void aBatchThatWasOnlyEverRefusedIsNotWrittenAndTheListenerHearsWhyMeanwhile() {
        connect("delivery.timeout.ms=15000");
        cluster.fate = batch -> Fate.REFUSE;

        assertThat(sender.send("a", "b").awaitOutcomes()).isBetween(15_000L, 15_100L);

        assertThat(sender.failures.values())
                .hasSize(2)
                .allMatch(failure ->
                        failure instanceof NotWrittenException && failure.reason() == Reason.NOT_ENOUGH_REPLICAS);
        assertThat(stage.troubles)
                .hasSize(2)
                .containsOnly(new Trouble(Reason.NOT_ENOUGH_REPLICAS, "orders-0: not enough replicas."));
    }

    @ParameterizedTest
    @ValueSource(ints = {2000, 2050, 2100})
    void aBatchThatWasOnlyEverRefusedIsNotInFlightAtItsDeadline(int timeoutMillis) {
        connect("retry.backoff.ms=1", "delivery.timeout.ms=" + timeoutMillis);
        cluster.fate = batch -> Fate.REFUSE;

        sender.send("a").awaitOutcomes();

        assertThat(sender.failures.get("a")).isInstanceOf(NotWrittenException.class);
    }

    @Test
    void aDeadLeaderWithNoQuorumMeansNotWrittenAndSaysWhoIsDown() {
        connect("delivery.timeout.ms=3000");
        stage.kill(1);
        stage.kill(2);
        cluster.hasQuorum = false;
        cluster.publish();

        sender.send("a").awaitOutcomes();

        assertThat(sender.failures.get("a"))
                .isInstanceOf(NotWrittenException.class)
                .hasMessageContainingAll("no leader", "no quorum", "replicas 1 and 2 are down");
    }

    @Test
    void oneAmbiguousAttemptKeepsABatchUnknownThoughTheRetryIsRefused() {
        warmUp();
        script(Fate.DROP_AND_SAY_UNKNOWN, Fate.REFUSE_FOR_GOOD);

        sender.send("a").awaitOutcomes();

        assertThat(sender.failures.get("a")).isInstanceOf(OutcomeUnknownException.class);
    }

    @Test
    void aGapRenumbersOnlyItsOwnPartition() {
        warmUp();
        script(Fate.REFUSE_FOR_GOOD);
        sender.send("refused", "a", "b").awaitOutcomes();
        sender.offer(1, null, "elsewhere");
        sender.awaitOutcomes();

        assertThat(sender.failures).containsOnlyKeys("refused");
        assertThat(orders.values()).containsExactly("first", "a", "b");
        assertThat(orders.log)
                .extracting(batch -> batch.producerEpoch() + "/" + batch.baseSequence())
                .containsExactly("0/0", "1/0", "1/1");
        assertThat(cluster.partition("orders", 1).log.get(0).producerEpoch()).isZero();
    }

    @Test
    void aBatchInDoubtBehindAGapIsSettledUnderItsOldIdentity() {
        warmUp();
        script(Fate.WRITE_AND_SAY_UNKNOWN, Fate.WRITE_AND_SAY_UNKNOWN, Fate.REFUSE_FOR_GOOD);

        sender.send("a", "b").awaitOutcomes();

        assertThat(sender.failures).containsOnlyKeys("a");
        assertThat(sender.receipts.get("b").offset()).hasValue(2);
        assertThat(orders.values()).containsExactly("first", "a", "b");
    }

    @Test
    void writingGoesOnAfterTheLogHasLostAcknowledgedBatches() {
        warmUp();
        sender.send("lost").awaitOutcomes();
        orders.log.remove(1);
        cluster.elect(orders, 2);
        stage.loop.advance(10);

        assertThat(sender.send("a", "b").awaitOutcomes()).isLessThan(200);

        assertThat(orders.values()).containsExactly("first", "a", "b");
        assertThat(stage.troubles).extracting(Trouble::reason).containsExactly(Reason.LOG_DIVERGED);
    }

    @Test
    void aRepeatThatIsTooOldToPlaceIsCommittedAtAnUnknownOffset() {
        warmUp();
        orders.rememberedBatches = 0;
        script(Fate.WRITE_AND_BREAK);

        sender.send("a").awaitOutcomes();

        assertThat(sender.receipts.get("a").offset()).isEmpty();
        assertThat(orders.values()).containsExactly("first", "a");
    }

    @Test
    void aPartitionThatRunsOutOfEpochsTakesANewId() {
        Numbering numbering = new IdempotentNumbering(
                new ProducerIds(stage.connect(Stage.settings(ClientSettings.CATALOG)), () -> {}));
        stage.loop.runUntil("an id comes", 100, () -> numbering.next(1) != null);
        IntStream.range(0, Short.MAX_VALUE).forEach(i -> numbering.restart());
        assertThat(numbering.next(1)).isEqualTo(new Identity(100, Short.MAX_VALUE, 0, false));

        numbering.restart();

        assertThat(numbering.next(1)).isNull();
        stage.loop.advance(100);
        assertThat(numbering.next(1)).isEqualTo(new Identity(101, (short) 0, 0, false));
    }

    @Test
    void whatIsPendingForADeletedTopicNeverReachesItsSuccessor() {
        connect();
        cluster.elect(orders, null);
        stage.loop.advance(10);
        sender.send("a");

        FakePartition successor = cluster.create("orders", 1).partitions().get(0);
        sender.awaitOutcomes();
        stage.loop.advance(1000);

        assertThat(sender.failures.get("a").reason()).isEqualTo(Reason.TOPIC_DELETED);
        assertThat(successor.log).isEmpty();
        assertThat(sender.core.outbox().bufferOf("orders")).isNull();
    }

    @Test
    void withoutIdempotenceOneBatchIsInFlightSoThatOrderHolds() {
        warmUp("acks=1");
        script(Fate.REFUSE);

        sender.send("a", "b").awaitOutcomes();

        assertThat(orders.values()).containsExactly("first", "a", "b");
        assertThat(orders.log).noneMatch(RecordBatch::hasProducer);
        assertThat(sender.receipts.get("b").acks()).isEqualTo(Acks.LEADER);
    }

    @Test
    void withNoRetriesABatchIsSentAtMostOnce() {
        connect("retries=0");
        script(Fate.WRITE_AND_BREAK);

        sender.send("a").awaitOutcomes();

        assertThat(sender.failures.get("a")).isInstanceOf(OutcomeUnknownException.class);
        assertThat(cluster.received).hasSize(1);
    }

    @Test
    void withNoAcksAReceiptClaimsNothingAndClosingStillWaitsForArrival() {
        connect("acks=0");
        script(Fate.REFUSE, Fate.ANSWER_LATE);
        sender.send("a", "b").awaitOutcomes();
        assertThat(sender.receipts.values())
                .hasSize(2)
                .allMatch(receipt -> receipt.offset().isEmpty() && receipt.acks() == Acks.NONE);

        stage.<Boolean>await(
                reply -> sender.core.finish(new Trouble(Reason.CLOSED, "closed"), () -> reply.succeed(true)));

        assertThat(stage.loop.nowMillis()).isBetween(300L, 400L);
        assertThat(stage.metrics.counter("producer.batches.refused.late").getCount())
                .isOne();
    }

    @Test
    void withNoAcksTheListenerHearsOfRecordsThatABrokenLinkOrACloseLeavesUnconfirmed() {
        connect("acks=0");
        script(Fate.WRITE_AND_BREAK, Fate.WRITE_AND_SAY_NOTHING);
        sender.send("a").awaitOutcomes();
        stage.loop.advance(20_000);
        sender.send("b").awaitOutcomes();

        sender.core.abort(new Trouble(Reason.CLOSED, "closed"), () -> {});

        assertThat(stage.troubles)
                .allMatch(loss -> loss.message().contains("may be lost"))
                .extracting(Trouble::reason)
                .containsExactly(Reason.UNAVAILABLE, Reason.CLOSED);
    }

    private void connect(String... settings) {
        sender = new Sender(
                stage,
                Stream.concat(Stream.of("batch.size=0"), Stream.of(settings)).toArray(String[]::new));
    }

    private void warmUp(String... settings) {
        connect(settings);
        sender.send("first").awaitOutcomes();
    }

    private void script(Fate... fates) {
        Deque<Fate> left = new ArrayDeque<>(List.of(fates));
        cluster.fate = batch -> left.isEmpty() ? Fate.ANSWER : left.remove();
    }
}
