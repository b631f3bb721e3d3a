package io.keelson.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.Verdict;
import io.keelson.proto.v1.Departure;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.TransactionRef;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PendingOffsetsTest extends Stage {
    private final TestMember a = join("a");
    private final TransactionRef transaction = init(1);

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theNextOwnerWaitsForAPendingOffsetWhichResolvesAcrossFailovers(boolean commits) {
        commit(commitOf(a, orders(0), 10)).get();
        commit(commitOf(a, orders(0), 20).setTransaction(transaction)).get();
        a.depart(Departure.LEAVING);
        groups.failOver();
        assertThat(fetch(orders(0)).error()).isEqualTo(ErrorCode.OFFSETS_PENDING);
        assertThat(offsetOf(orders(1))).isNull();

        groups.ledger.hold();
        askToEnd(transaction, commits);
        groups.failOver();
        transactions.failOver();
        loop.advance(100);

        assertThat(offsetOf(orders(0))).isEqualTo(commits ? 20 : 10);
    }

    @Test
    void aGroupThatIsThereGoesOnCommittingInTransactionsWhenItsCoordinatorIsOverItsLimit() {
        commit(commitOf(a, orders(0), 10)).get();
        configure("group.coordinator.max.bytes", 1024);
        assertThat(commit(commitOf(a, orders(1), 10).setTransaction(transaction))
                        .error())
                .isEqualTo(ErrorCode.COORDINATOR_FULL);

        commit(commitOf(a, orders(0), 20).setTransaction(transaction)).get();
        end(transaction, true);

        assertThat(offsetOf(orders(0))).isEqualTo(20);
    }

    @Test
    void anAbandonedTransactionReleasesItsOffsets() {
        commit(commitOf(a, orders(0), 20).setTransaction(transaction)).get();
        loop.advance(TRANSACTION_MILLIS - 100);
        assertThat(commit(commitOf(orders(0), 0)).error()).isEqualTo(ErrorCode.OFFSETS_PENDING);

        loop.advance(100);

        assertThat(offsetOf(orders(0))).isNull();
    }

    @Test
    void offsetsThatTheirVerdictOvertakesAreRefusedRatherThanLeftPending() {
        host.delayRepliesTo(LeaderCall::hasEnlist);
        Reply overtaken = commit(commitOf(a, orders(0), 20).setTransaction(transaction));
        end(transaction, false);
        host.releaseReplies();
        loop.settle();

        assertThat(overtaken.error()).isEqualTo(ErrorCode.TRANSACTION_ENDED);
        assertThat(commit(commitOf(a, orders(0), 20).setTransaction(transaction))
                        .error())
                .isEqualTo(ErrorCode.TRANSACTION_ENDED);
        assertThat(offsetOf(orders(0))).isNull();
    }

    @Test
    void aMemberThatIsRemovedWhileItsCommitIsBeingEnlistedIsFenced() {
        host.delayRepliesTo(LeaderCall::hasEnlist);
        Reply late = commit(commitOf(a, orders(0), 20).setTransaction(transaction));
        loop.advance(SESSION_MILLIS + 100);
        host.releaseReplies();
        loop.settle();

        assertThat(late.error()).isEqualTo(ErrorCode.UNKNOWN_MEMBER);
    }

    @Test
    void aLateVerdictDoesNotDecideTheNextTransaction() {
        commit(commitOf(a, orders(0), 20).setTransaction(transaction)).get();
        commit(commitOf(a, orders(0), 30).setTransaction(end(transaction, true).getNext()))
                .get();

        groups.ask(call().setVerdict(Verdict.newBuilder()
                        .setProducerId(transaction.getProducerId())
                        .setCommit(true)))
                .get();

        assertThat(describeGroup().getOffsets(0).getOffset()).isEqualTo(20);
        assertThat(describeGroup().getPendingCount()).isOne();
    }

    @Test
    void aProducersSequenceNeitherSilencesTheMembersLaterCommitsNorRevivesItsDelayedOnes() {
        commit(commitOf(a, orders(0), 10).setSequence(2)).get();
        commit(commitOf(a, orders(0), 20).setSequence(500).setTransaction(transaction))
                .get();
        end(transaction, true);

        commit(commitOf(a, orders(0), 5).setSequence(1)).get();
        assertThat(offsetOf(orders(0))).isEqualTo(20);
        commit(commitOf(a, orders(0), 30).setSequence(3)).get();
        assertThat(offsetOf(orders(0))).isEqualTo(30);
    }

    @Test
    void aDelayedCommitDoesNotUndoALaterOneOfItsTransactionEvenWithNoMember() {
        a.depart(Departure.LEAVING);
        commit(commitOf(orders(0), 20).setSequence(2).setTransaction(transaction))
                .get();
        commit(commitOf(orders(0), 10).setSequence(1).setTransaction(transaction))
                .get();
        end(transaction, true);

        assertThat(offsetOf(orders(0))).isEqualTo(20);
        commit(commitOf(orders(0), 0)).get();
        assertThat(offsetOf(orders(0))).isZero();
    }

    @Test
    void aPendingOffsetDoesNotUndoALaterOwnersCommit() {
        commit(commitOf(a, orders(0), 20).setTransaction(transaction)).get();
        a.depart(Departure.LEAVING);
        commit(commitOf(join("b"), orders(0), 90)).get();

        end(transaction, true);

        assertThat(offsetOf(orders(0))).isEqualTo(90);
    }
}
