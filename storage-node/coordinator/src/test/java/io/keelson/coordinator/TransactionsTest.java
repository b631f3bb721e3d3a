package io.keelson.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.v1.DescribeTransactionRequest;
import io.keelson.proto.v1.EndTransactionResponse;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.ListTransactionsRequest;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.proto.v1.TransactionState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionsTest extends Stage {
    private final TransactionRef first = init(1);

    @Test
    void noPartitionHearsAVerdictBeforeItIsCommittedAndTheProducerHearsLast() {
        open(first, 0, 1);
        transactions.ledger.hold();
        host.delayRepliesTo(LeaderCall::hasVerdict);
        Reply ended = askToEnd(first, true);
        loop.advance(500);
        assertThat(verdicts()).isEmpty();

        transactions.ledger.release();
        loop.settle();
        assertThat(verdicts()).containsExactly("commit 0 in orders-0", "commit 0 in orders-1");
        assertThat(ended.isWaiting()).isTrue();

        host.releaseReplies();
        loop.settle();
        assertThat(ended.get().getEndTransaction().getNext().getProducerEpoch()).isOne();
        assertThat(state()).isEqualTo(TransactionState.IDLE);
    }

    @Test
    void aSuccessorFinishesACommitThatOnlySomePartitionsHaveHeard() {
        open(first, 0, 1);
        host.leaderless.add(orders(1));
        assertThat(end(first, true).getCommitted()).isTrue();

        transactions.failOver();
        loop.advance(2L * PAST_EXPIRY_MILLIS);
        assertThat(state()).isEqualTo(TransactionState.COMMITTING);
        host.leaderless.clear();
        loop.advance(100);

        assertThat(verdicts()).containsOnly("commit 0 in orders-0", "commit 0 in orders-1");
        assertThat(end(first, true).getCommitted()).isTrue();
    }

    @Test
    void aDecisionThatWasNeverCommittedIsLostWithItsCoordinator() {
        open(first, 0);
        transactions.ledger.hold();
        Reply lost = askToEnd(first, true);
        transactions.failOver();
        loop.advance(500);

        assertThat(lost.error()).isEqualTo(ErrorCode.COORDINATOR_UNAVAILABLE);
        assertThat(end(first, false).getCommitted()).isFalse();
        assertThat(verdicts()).containsExactly("abort 0 in orders-0");
    }

    @Test
    void aDelayedEndGetsItsOwnOutcomeAndLeavesTheNextTransactionOpen() {
        open(first, 0);
        TransactionRef second = end(first, true).getNext();
        open(second, 1);

        assertThat(end(first, false).getCommitted()).isTrue();
        assertThat(state()).isEqualTo(TransactionState.OPEN);
        open(end(second, false).getNext(), 2);
        assertThat(askToEnd(first, true).error()).isEqualTo(ErrorCode.PRODUCER_FENCED);
        assertThat(verdicts()).containsExactly("commit 0 in orders-0", "abort 1 in orders-1");
    }

    @Test
    void aWriteThatComesAfterTheEndOpensNothing() {
        end(first, false);

        assertThat(enlist(first, orders(0)).error()).isEqualTo(ErrorCode.TRANSACTION_ENDED);
        assertThat(state()).isEqualTo(TransactionState.IDLE);
    }

    @Test
    void aDeposedCoordinatorVouchesForNoTransactionAndGivesNoListToActOn() {
        open(first, 0);
        transactions.ledger.hold();
        LeaderCall.Builder list = call().setListTransactions(ListTransactionsRequest.getDefaultInstance());
        transactions.ask(list).get();

        assertThat(transactions.ask(list.setNeedsProof(true)).isWaiting()).isTrue();
        transactions.failOver();
        transactions.ledger.hold();
        assertThat(enlist(first, orders(0)).isWaiting()).isTrue();
    }

    @Test
    void partitionsThatApplyTogetherShareARecord() {
        int before = transactions.ledger.records.size();
        transactions.ledger.hold();
        List<Reply> replies =
                IntStream.range(0, 4).mapToObj(i -> enlist(first, orders(i))).toList();
        transactions.ledger.release();
        loop.settle();

        replies.forEach(Reply::get);
        assertThat(transactions.ledger.records).hasSize(before + 2);
        end(first, true);
        assertThat(verdicts()).hasSize(4);
    }

    @Test
    void theNextTransactionWaitsForEveryMarkerOfTheLast() {
        open(first, 0);
        host.leaderless.add(orders(0));
        TransactionRef second = end(first, false).getNext();

        assertThat(enlist(second, orders(1)).error()).isEqualTo(ErrorCode.COORDINATOR_UNAVAILABLE);
        assertThat(askToEnd(second, true).error()).isEqualTo(ErrorCode.COORDINATOR_UNAVAILABLE);
        host.leaderless.clear();
        loop.advance(100);
        open(second, 1);
    }

    @Test
    void anApplicantThatWaitsForAnEndingTransactionIsAnsweredWhenTheCoordinatorGoes() {
        open(first, 0);
        host.delayRepliesTo(LeaderCall::hasVerdict);
        askToEnd(first, true);
        transactions.ledger.objection = Optional.of(FakeLedger.DEPOSED);
        host.releaseReplies();
        loop.settle();
        Reply waiting = enlist(first.toBuilder().setProducerEpoch(1).build(), orders(0));

        transactions.failOver();

        assertThat(waiting.error()).isEqualTo(ErrorCode.COORDINATOR_UNAVAILABLE);
    }

    @Test
    void aNewProducerAbortsAndFencesTheOldOneButARepeatOfItsOwnRequestDoesNot() {
        open(first, 0);
        assertThat(init(1)).isEqualTo(first);
        assertThat(verdicts()).isEmpty();

        open(init(2), 1);

        assertThat(verdicts()).containsExactly("abort 0 in orders-0");
        assertThat(enlist(first, orders(2)).error()).isEqualTo(ErrorCode.PRODUCER_FENCED);
        assertThat(end(first, true).getCommitted()).isFalse();
        assertThat(end(first, true).hasNext()).isFalse();
        assertThat(state()).isEqualTo(TransactionState.OPEN);
    }

    @Test
    void aNewProducerDoesNotOverturnACommitThatIsUnderWay() {
        open(first, 0);
        host.leaderless.add(orders(0));
        TransactionRef unused = end(first, true).getNext();
        init(2);
        host.leaderless.clear();
        loop.advance(100);

        assertThat(verdicts()).containsExactly("commit 0 in orders-0");
        assertThat(end(first, true).getCommitted()).isTrue();
        assertThat(enlist(unused, orders(0)).error()).isEqualTo(ErrorCode.PRODUCER_FENCED);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, -86_400_000, 86_400_000})
    void anAbandonedTransactionIsAbortedOnTimeWhateverTheClockDoesAndItsProducerCanGoOn(long jumpMillis) {
        open(first, 0);
        loop.advance(1000);
        loop.shiftWallClock(jumpMillis);
        loop.advance(TRANSACTION_MILLIS - 1100);
        assertThat(verdicts()).isEmpty();
        loop.advance(100);

        assertThat(verdicts()).containsExactly("abort 0 in orders-0");
        EndTransactionResponse late = end(first, true);
        assertThat(late.getCommitted()).isFalse();
        assertThat(late.getAbortCause()).contains("transaction.timeout.ms");
        open(late.getNext(), 0);
    }

    @Test
    void failoversDoNotPutATimeoutOff() {
        open(first, 0);
        for (int second = 0; second <= TRANSACTION_MILLIS / 1000; second++) {
            transactions.failOver();
            loop.advance(1000);
        }

        assertThat(verdicts()).containsExactly("abort 0 in orders-0");
    }

    @Test
    void anOperatorAbortsOnlyTheTransactionThatWasNamed() {
        open(first, 0);
        assertThat(abort(first)).isTrue();
        TransactionRef second = end(first, true).getNext();
        open(second, 0);

        assertThat(abort(first)).isTrue();
        assertThat(end(second, true).getCommitted()).isTrue();
        assertThat(abort(second)).isFalse();
    }

    @Test
    void atTheLastEpochTheIdMovesToANewProducerIdAndARepeatStillGetsItsOutcome() {
        TransactionRef last = first;
        while (last.getProducerEpoch() < MAX_EPOCH - 1) {
            last = end(last, true).getNext();
        }
        open(last, 0);
        host.hasController = false;
        assertThat(askToEnd(last, true).error()).isEqualTo(ErrorCode.COORDINATOR_UNAVAILABLE);
        host.hasController = true;
        host.leaderless.add(orders(0));

        EndTransactionResponse ended = end(last, true);
        transactions.failOver();
        host.leaderless.clear();
        loop.advance(100);

        assertThat(ended.getNext().getProducerId()).isNotEqualTo(first.getProducerId());
        assertThat(ended.getNext().getProducerEpoch()).isZero();
        assertThat(end(last, true)).isEqualTo(ended);
        assertThat(verdicts()).containsExactly("commit 5 in orders-0");
        assertThat(host.verdicts.get(0).getVerdict().getProducerId()).isEqualTo(first.getProducerId());
    }

    @Test
    void everyNewProducerFencesAllBeforeItAcrossTheLastEpoch() {
        List<TransactionRef> all = new ArrayList<>();
        for (int instance = 2; instance < 3 * MAX_EPOCH; instance++) {
            TransactionRef latest = init(instance);
            assertThat(latest.getProducerEpoch()).isLessThan(MAX_EPOCH);
            open(latest, 0);
            all.forEach(old -> assertThat(enlist(old, orders(0)).error()).isEqualTo(ErrorCode.PRODUCER_FENCED));
            all.add(latest);
        }
    }

    @Test
    void aTransactionEndsThoughItsTopicIsDeletedAndForgotten() {
        PartitionId gone = orders(0);
        open(first, 0);
        host.delete("orders");
        host.forgetDeletions();

        TransactionRef second = end(first, true).getNext();

        assertThat(state()).isEqualTo(TransactionState.IDLE);
        assertThat(enlist(second, gone).error()).isEqualTo(ErrorCode.COORDINATOR_UNAVAILABLE);
    }

    @Test
    void aCrowdedCoordinatorForgetsItsLongestIdleIdsToMakeRoom() {
        configure("transaction.coordinator.max.bytes", 10_000);
        configure("transactional.id.expiration.ms", Long.MAX_VALUE);
        configure("transaction.max.timeout.ms", TRANSACTION_MILLIS);
        IntStream.range(0, 50).forEach(i -> askToInit("flood" + i, 1));
        loop.advance(1000);
        TransactionRef recent = end(first, true).getNext();
        loop.advance(TRANSACTION_MILLIS - 2000);
        assertThat(askToInit("newcomer", 1).error()).isEqualTo(ErrorCode.COORDINATOR_FULL);

        loop.advance(15_000);

        assertThat(askToInit("newcomer", 1).error()).isNull();
        assertThat(enlist(recent, orders(0)).error()).isNull();
    }

    @Test
    void aFloodOfIdsIsRefusedWhileThoseThatAreThereGoOnAndIdleOnesExpire() {
        configure("transaction.coordinator.max.bytes", 10_000);
        assertThat(IntStream.range(0, 50)
                        .mapToObj(i -> askToInit("flood" + i, 1).error()))
                .endsWith(ErrorCode.COORDINATOR_FULL);
        assertThat(count("coordinator.transactional.ids")).isBetween(5L, 20L);
        open(first, 0, 1, 2, 3);
        TransactionRef second = end(first, true).getNext();

        loop.advance(PAST_EXPIRY_MILLIS);

        assertThat(count("coordinator.transactional.ids")).isZero();
        assertThat(enlist(second, orders(0)).error()).isEqualTo(ErrorCode.UNKNOWN_TRANSACTIONAL_ID);
        assertThat(init(1).getProducerId()).isNotEqualTo(first.getProducerId());
    }

    private void open(TransactionRef transaction, int... partitions) {
        IntStream.of(partitions)
                .forEach(index -> enlist(transaction, orders(index)).get());
    }

    private boolean abort(TransactionRef transaction) {
        return transactions
                .ask(call().setAbortTransaction(transaction))
                .get()
                .getAbortTransaction()
                .getAborted();
    }

    private TransactionState state() {
        return transactions
                .ask(call().setDescribeTransaction(
                                DescribeTransactionRequest.newBuilder().setTransactionalId(ID)))
                .get()
                .getDescribeTransaction()
                .getInfo()
                .getState();
    }

    /** Each with the epoch of its transaction. */
    private List<String> verdicts() {
        return host.verdicts.stream()
                .map(call -> "%s %d in %s"
                        .formatted(
                                call.getVerdict().getCommit() ? "commit" : "abort",
                                call.getVerdict().getProducerEpoch(),
                                host.topics().nameOf(PartitionId.from(call.getPartition()))))
                .toList();
    }
}
