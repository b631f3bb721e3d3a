package io.keelson.client.produce;

import static io.keelson.client.TransactionOutcome.ABORTED;
import static io.keelson.client.TransactionOutcome.COMMITTED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.keelson.batch.Batches;
import io.keelson.batch.RecordBatch;
import io.keelson.client.FakeCluster;
import io.keelson.client.FakeNode.Fate;
import io.keelson.client.GroupMetadata;
import io.keelson.client.KeelsonException;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.Position;
import io.keelson.client.Reason;
import io.keelson.client.Stage;
import io.keelson.client.TopicPartition;
import io.keelson.client.TransactionAbortedException;
import io.keelson.client.TransactionOutcome;
import io.keelson.client.Trouble;
import io.keelson.client.WriteException;
import io.keelson.client.produce.ScriptedCoordinator.Mood;
import io.keelson.client.session.Reply;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.CommitOffsetsRequest;
import io.keelson.proto.v1.EndTransactionRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.ProduceRequest;
import io.keelson.settings.ProducerSettings;
import io.keelson.settings.Settings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The linger is longer than any wait here, so no test passes if a commit pays it. */
class TransactionTest {
    private static final long WAIT_MILLIS = 5000;
    private static final Trouble CLOSED = new Trouble(Reason.CLOSED, "Closed.");
    private static final GroupMetadata GROUP = new GroupMetadata("billing", "member", 4);

    private final Stage stage = new Stage();
    private final FakeCluster cluster = stage.cluster;
    private final FakeCluster.Topic orders = cluster.create("orders", 2);
    private final ScriptedCoordinator coordinator = new ScriptedCoordinator(stage);
    private final Map<String, WriteException> failures = new LinkedHashMap<>();
    private ProducerCore producer;
    private TransactionCore core;
    private Transaction transaction;

    @ParameterizedTest
    @ValueSource(strings = {"none", "gzip"})
    void eachTransactionHasItsOwnEpochAndSequences(String codec) {
        begin("compression.type=" + codec);
        send(0, "a");
        send(1, "b");
        commit();
        transaction = core.begin();
        send(0, "c");
        commit();

        assertThat(cluster.received)
                .extracting(RecordBatch::producerId, batch -> (int) batch.producerEpoch(), RecordBatch::baseSequence)
                .containsExactly(tuple(7L, 0, 0), tuple(7L, 0, 0), tuple(7L, 1, 0));
        assertThat(cluster.received).allMatch(RecordBatch::isTransactional);
        assertThat(cluster.nodes.get(1).frames)
                .extracting(ProduceRequest::getTransactionalId)
                .containsOnly("till");
        assertThat(stage.metrics.counter("producer.transactions.committed").getCount())
                .isEqualTo(2);
    }

    @Test
    void aCommitWaitsForItsSendsAndCanBeCalledAgain() {
        begin();
        cluster.fate = batch -> Fate.WRITE_AND_SAY_UNKNOWN;
        send(0, "a");

        assertThat(failedCommit()).isInstanceOf(OutcomeUnknownException.class);
        assertThat(coordinator.ends).isEmpty();

        cluster.fate = batch -> Fate.ANSWER;
        commit();
        assertThat(orders.partitions().get(0).values()).containsExactly("a");
    }

    @Test
    void aRefusedBatchAbortsAndNothingBehindItIsRenumbered() {
        begin("batch.size=0");
        cluster.fate = batch -> batch.baseSequence() == 1 ? Fate.REFUSE_FOR_GOOD : Fate.ANSWER;
        List.of("a", "b", "c", "d").forEach(value -> send(0, value));

        assertThat(failedCommit())
                .isInstanceOf(TransactionAbortedException.class)
                .hasMessageContaining("invalid batch");
        assertThat(coordinator.ends).noneMatch(EndTransactionRequest::getCommit);
        assertThat(cluster.received).allMatch(batch -> batch.producerEpoch() == 0);
        assertThat(orders.partitions().get(0).values()).containsExactly("a");
        assertThat(failures).containsOnlyKeys("b", "c", "d");
        assertThat(abort()).isEqualTo(ABORTED);
    }

    @Test
    void aSendWhoseOutcomeIsUnknownAborts() {
        begin("linger.ms=0", "delivery.timeout.ms=1000");
        cluster.fate = batch -> Fate.WRITE_AND_SAY_NOTHING;
        send(0, "a");

        assertThat(failedCommit())
                .isInstanceOf(TransactionAbortedException.class)
                .hasMessageContaining("delivery.timeout.ms");
        assertThat(coordinator.ends).noneMatch(EndTransactionRequest::getCommit);
    }

    @Test
    void aPartitionThatHasLostAcknowledgedRecordsAborts() {
        begin("batch.size=0");
        send(0, "a");
        stage.loop.advance(100);
        orders.partitions().get(0).log.clear();
        send(0, "b");

        assertThat(failedCommit().reason()).isEqualTo(Reason.LOG_DIVERGED);
        assertThat(orders.partitions().get(0).values()).isEmpty();
    }

    @Test
    void aDeletedTopicAborts() {
        begin();
        send(0, "a");
        cluster.delete("orders");
        stage.loop.advance(100);

        assertThat(failedCommit().reason()).isEqualTo(Reason.TOPIC_DELETED);
    }

    @Test
    void anAbortLeavesStuckBatchesBehindForGood() {
        begin("batch.size=0");
        cluster.fate = batch -> Fate.DROP_AND_SAY_UNKNOWN;
        TopicBuffer stale = send(0, "stuck");
        send(0, "queued");
        stage.loop.advance(500);

        assertThat(abort()).isEqualTo(ABORTED);
        cluster.fate = batch -> Fate.ANSWER;
        transaction = core.begin();
        assertThatThrownBy(() -> offer(stale, 0, "late")).isInstanceOf(NotWrittenException.class);
        send(0, "next");
        commit();
        stage.loop.advance(WAIT_MILLIS);

        assertThat(orders.partitions().get(0).values()).containsExactly("next");
        assertThat(failures.get("stuck")).isInstanceOf(OutcomeUnknownException.class);
        assertThat(failures.get("queued")).isInstanceOf(NotWrittenException.class);
        assertThat(stage.metrics.getGauges().get("producer.buffer.bytes").getValue())
                .isEqualTo(0L);
    }

    @ParameterizedTest
    @CsvSource({"DECIDE_AND_SAY_UNAVAILABLE, COMMITTED", "SAY_UNAVAILABLE, ABORTED"})
    void anAbortTellsWhatBecameOfAnUnansweredCommit(Mood mood, TransactionOutcome truth) {
        begin();
        send(0, "a");
        coordinator.mood = mood;

        assertThat(failedCommit()).isInstanceOf(OutcomeUnknownException.class);
        assertThatThrownBy(this::abort).isInstanceOf(OutcomeUnknownException.class);
        assertThatThrownBy(core::begin)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("has not ended");

        coordinator.mood = Mood.ANSWER;
        assertThat(abort()).isEqualTo(truth);
        transaction = core.begin();
        commit();
    }

    @Test
    void anUnansweredAbortIsNotInDoubt() {
        begin();
        coordinator.mood = Mood.SAY_UNAVAILABLE;

        assertThatThrownBy(this::abort)
                .isExactlyInstanceOf(KeelsonException.class)
                .hasMessageContaining("will never commit");
        assertThat(failedCommit()).isInstanceOf(TransactionAbortedException.class);
        assertThat(coordinator.ends).noneMatch(EndTransactionRequest::getCommit);
    }

    @Test
    void theProducerGoesOnAfterTheCoordinatorHasAborted() {
        begin();
        send(0, "a");
        coordinator.decide(false, "an operator aborted it");

        KeelsonException failure = failedCommit();
        assertThat(failure).isInstanceOf(TransactionAbortedException.class).hasMessageContaining("an operator");
        assertThat(failure.reason()).isEqualTo(Reason.TRANSACTION_ENDED);
        transaction = core.begin();
        commit();
    }

    @Test
    void aFencedProducerFailsForGood() {
        begin();
        coordinator.decide(false, "");
        coordinator.decide(true, "");

        KeelsonException failure = failedCommit();
        assertThat(failure).isInstanceOf(TransactionAbortedException.class);
        assertThat(failure.reason()).isEqualTo(Reason.PRODUCER_FENCED);
        assertThat(abort()).isEqualTo(ABORTED);
        stage.<Boolean>await(reply -> core.init(WAIT_MILLIS, reply));
        assertThat(coordinator.inits).hasSize(1);
        assertThatThrownBy(core::begin).isInstanceOf(KeelsonException.class).hasMessageContaining("fenced");
    }

    @Test
    void aCommitThatGotThroughBeforeTheFenceIsReportedAsCommitted() {
        begin();
        coordinator.mood = Mood.DECIDE_AND_SAY_UNAVAILABLE;
        failedCommit();
        coordinator.supersede();
        coordinator.mood = Mood.ANSWER;

        assertThat(abort()).isEqualTo(COMMITTED);
        assertThatThrownBy(core::begin).hasMessageContaining("taken over");
    }

    @Test
    void aFenceAfterAnUnansweredAttemptLeavesTheOutcomeUnknown() {
        begin();
        coordinator.mood = Mood.DECIDE_AND_SAY_UNAVAILABLE;
        stage.loop.schedule(500, () -> {
            coordinator.decide(false, "");
            coordinator.mood = Mood.ANSWER;
        });

        KeelsonException failure = failedCommit();
        assertThat(failure).isInstanceOf(OutcomeUnknownException.class);
        assertThat(failure.reason()).isEqualTo(Reason.PRODUCER_FENCED);
        assertThatThrownBy(this::abort).isInstanceOf(OutcomeUnknownException.class);
    }

    @Test
    void offsetsCarryTheMemberTheTransactionAndTheirOrder() {
        begin();
        TopicId former = new TopicId(9, 9);
        stage.<Boolean>await(reply -> sendOffset(Position.at(5), reply));
        stage.<Boolean>await(
                reply -> sendOffset(new Position(6, OptionalInt.of(3), Optional.of(former.toString())), reply));

        assertThat(coordinator.offsets)
                .allMatch(sent -> sent.getTransaction().equals(coordinator.current) && sent.getMemberEpoch() == 4)
                .extracting(
                        CommitOffsetsRequest::getSequence,
                        sent -> TopicId.from(sent.getOffsets(0).getPartition().getTopicId()),
                        sent -> sent.getOffsets(0).getOffset(),
                        sent -> sent.getOffsets(0).hasLeaderEpoch())
                .containsExactly(tuple(0L, orders.id(), 5L, false), tuple(1L, former, 6L, true));
    }

    @Test
    void aCommitWaitsForItsOffsetsAndAbortsIfTheyAreRefused() {
        begin();
        coordinator.offsetsRefusal = ErrorCode.COORDINATOR_UNAVAILABLE;
        stage.loop.schedule(500, () -> coordinator.offsetsRefusal = ErrorCode.PARTITION_NOT_OWNED);
        List<Object> replies = new ArrayList<>();
        sendOffset(Position.at(5), Reply.of(replies::add, replies::add));

        assertThat(failedCommit().reason()).isEqualTo(Reason.PARTITION_NOT_OWNED);
        assertThat(replies).singleElement().isInstanceOf(TransactionAbortedException.class);
        assertThat(coordinator.ends).noneMatch(EndTransactionRequest::getCommit);
    }

    @Test
    void aRepeatedInitIsTheSameClaim() {
        connect();
        coordinator.mood = Mood.SAY_UNAVAILABLE;
        stage.<Boolean>failureOf(reply -> core.init(WAIT_MILLIS, reply));
        assertThatThrownBy(core::begin)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("initTransactions");

        coordinator.mood = Mood.ANSWER;
        stage.<Boolean>await(reply -> core.init(WAIT_MILLIS, reply));
        assertThat(coordinator.inits).hasSizeGreaterThan(1).containsOnly(coordinator.inits.get(0));
    }

    @Test
    void finishingAbortsTheOpenTransaction() {
        begin();
        send(0, "a");
        stage.<Boolean>await(reply -> producer.finish(CLOSED, () -> reply.succeed(true)));

        assertThat(coordinator.ends)
                .extracting(EndTransactionRequest::getCommit)
                .containsExactly(false);
        assertThat(failures).containsOnlyKeys("a");
        assertThatThrownBy(core::begin).hasMessage("Closed.");
    }

    @ParameterizedTest
    @ValueSource(strings = {"acks=1", "acks=0", "retries=0", "enable.idempotence=false"})
    void aTransactionalIdNeedsIdempotence(String setting) {
        assertThatThrownBy(() -> connect(setting)).hasMessageContaining("transactional.id needs acks=all");
    }

    private void connect(String... lines) {
        Settings settings = Stage.settings(
                ProducerSettings.CATALOG,
                Stream.concat(Stream.of("transactional.id=till", "linger.ms=100000"), Stream.of(lines))
                        .toArray(String[]::new));
        producer = new ProducerCore(
                stage.connect(settings), ProducerOptions.from(settings), stage.metrics, stage.loop, () -> {});
        core = producer.transactions().orElseThrow();
    }

    private void begin(String... lines) {
        connect(lines);
        stage.<Boolean>await(reply -> core.init(WAIT_MILLIS, reply));
        transaction = core.begin();
    }

    private TopicBuffer send(int partition, String value) {
        TopicBuffer buffer = stage.await(reply -> transaction.outbox().lookUp("orders", partition, WAIT_MILLIS, reply));
        assertThat(offer(buffer, partition, value)).isTrue();
        return buffer;
    }

    private boolean offer(TopicBuffer buffer, int partition, String value) {
        return buffer.offer(new OutgoingRecord(
                partition, Batches.TIMESTAMP_MILLIS, null, value.getBytes(UTF_8), List.of(), (receipt, failure) -> {
                    if (failure != null) {
                        failures.put(value, failure);
                    }
                }));
    }

    private void sendOffset(Position position, Reply<Boolean> reply) {
        transaction.sendOffsets(
                Map.of(new TopicPartition("orders", 1), OffsetAndMetadata.of(position)), GROUP, WAIT_MILLIS, reply);
    }

    private void commit() {
        stage.<Boolean>await(reply -> transaction.commit(WAIT_MILLIS, reply));
    }

    private KeelsonException failedCommit() {
        return stage.<Boolean>failureOf(reply -> transaction.commit(WAIT_MILLIS, reply));
    }

    private TransactionOutcome abort() {
        return stage.await(reply -> transaction.abort(WAIT_MILLIS, reply));
    }
}
