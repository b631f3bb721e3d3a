package io.keelson.coordinator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.Verdict;
import io.keelson.proto.v1.EndTransactionRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.TransactionRef;
import org.junit.jupiter.api.Test;

/** Kafka's first transaction protocol, in which only the serial tells one transaction from the next. */
class KeptEpochTest extends Stage {
    private final TransactionRef transaction = init(1);

    @Test
    void eachVerdictHasAHigherSerialWhicheverCoordinatorMadeIt() {
        enlist(transaction, orders(0)).get();
        endKeepingEpoch(true);
        transactions.failOver();
        enlist(transaction, orders(0)).get();
        endKeepingEpoch(false);
        enlist(transaction, orders(0)).get();
        loop.advance(TRANSACTION_MILLIS + 200);

        assertThat(host.verdicts)
                .map(LeaderCall::getVerdict)
                .extracting(Verdict::getProducerEpoch, Verdict::getSerial)
                .containsExactly(tuple(0, 1L), tuple(0, 2L), tuple(0, 0L));
    }

    @Test
    void aLateVerdictDoesNotDecideTheOffsetsOfTheNextTransaction() {
        commitInTransaction(20).get();
        endKeepingEpoch(true);
        host.delayRepliesTo(LeaderCall::hasEnlist);
        Reply next = commitInTransaction(30);
        repeatFirstVerdict();
        host.releaseReplies();
        loop.settle();
        next.get();
        groups.failOver();
        repeatFirstVerdict();

        assertThat(describeGroup().getPendingCount()).isOne();
        endKeepingEpoch(false);
        assertThat(offsetOf(orders(0))).isEqualTo(20);
    }

    @Test
    void offsetsThatComeAfterTheirTransactionDoNotOpenAnother() {
        enlist(transaction, groups.partition).get();
        endKeepingEpoch(true);
        Reply late = groups.ask(call().setCommitOffsets(commitOf(orders(0), 20).setTransaction(transaction))
                .setWasEnlisted(true));
        assertThat(late.error()).isEqualTo(ErrorCode.NOT_IN_TRANSACTION);
    }

    private Reply commitInTransaction(long offset) {
        return commit(commitOf(orders(0), offset).setTransaction(transaction));
    }

    private void repeatFirstVerdict() {
        groups.ask(call().setVerdict(Verdict.newBuilder()
                        .setProducerId(transaction.getProducerId())
                        .setCommit(true)
                        .setSerial(1)))
                .get();
    }

    private void endKeepingEpoch(boolean commits) {
        LeaderCall.Builder end = call().setEndTransaction(EndTransactionRequest.newBuilder()
                .setTransaction(transaction)
                .setCommit(commits));
        assertThat(transactions
                        .ask(end.setKeepsEpoch(true))
                        .get()
                        .getEndTransaction()
                        .getNext())
                .isEqualTo(transaction);
    }
}
