package io.keelson.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.peer.v1.Claim;
import io.keelson.proto.v1.DeleteGroupRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.TransactionRef;
import java.util.List;
import org.junit.jupiter.api.Test;

class KafkaOffsetsTest extends KafkaStage {
    private final ClassicClient a = classic("a");
    private final ClassicClient b = classic("b");

    @Test
    void theOffsetThatWasWrittenLastWinsWhicheverTransactionEndsLast() {
        TransactionRef first = init(1);
        TransactionRef second =
                askToInit("other", 2).get().getInitTransactions().getNext();
        commit(commitAs(NO_MEMBER, orders(0), 10).setTransaction(first));
        groups.failOver();
        commit(commitAs(NO_MEMBER, orders(0), 500).setTransaction(second));
        end(second, true);
        end(first, true);
        assertThat(offsetOf(orders(0))).isEqualTo(500);
    }

    @Test
    void aTransactionThatNamedNoMemberDoesNotUndoTheOwnersLaterCommit() {
        TestMember sdk = join("sdk");
        TransactionRef transaction = init(1);
        commit(commitAs(NO_MEMBER, orders(0), 10).setTransaction(transaction));
        commit(commitOf(sdk, orders(0), 500)).get();
        end(transaction, true);
        assertThat(offsetOf(orders(0))).isEqualTo(500);
    }

    @Test
    void aMemberCommitsUntilTheNextGenerationFormsAndAgainOnceThatIsStable() {
        assemble(a);
        Claim first = a.claim();
        b.join();
        assertThat(commit(commitAs(first, orders(0), 10))).isNull();

        a.join();
        assertThat(commit(commitAs(first, orders(0), 11))).isEqualTo(ErrorCode.WRONG_GENERATION);
        assertThat(commit(commitAs(a.claim(), orders(0), 12))).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);
        assertThat(offsetOf(orders(0))).isEqualTo(10);

        a.sync();
        assertThat(commit(commitAs(a.claim(), orders(0), 13))).isNull();
        a.leave();
        assertThat(commit(commitAs(a.claim(), orders(0), 14))).isEqualTo(ErrorCode.UNKNOWN_MEMBER);
        assertThat(offsetOf(orders(0))).isEqualTo(13);
    }

    @Test
    void aCallerThatIsNoMemberCommitsToALiveGroupOnlyInATransaction() {
        assertThat(commit(commitAs(NO_MEMBER, orders(0), 5))).isNull();
        assemble(a);
        assertThat(commit(commitAs(NO_MEMBER, orders(0), 6))).isEqualTo(ErrorCode.UNKNOWN_MEMBER);
        assertThat(commit(commitAs(a.claim(), orders(0), 7))).isNull();

        TransactionRef transaction = init(1);
        assertThat(commit(commitAs(NO_MEMBER, orders(0), 8).setTransaction(transaction)))
                .isNull();
        end(transaction, true);

        assertThat(offsetOf(orders(0))).isEqualTo(8);
    }

    @Test
    void aTransactionIsFencedByItsGenerationButNeedNotWaitForTheAssignments() {
        assemble(a);
        Claim first = a.claim();
        b.join();
        a.join();
        TransactionRef transaction = init(1);

        assertThat(commit(commitAs(first, orders(0), 1).setTransaction(transaction)))
                .isEqualTo(ErrorCode.WRONG_GENERATION);
        assertThat(commit(commitAs(a.claim(), orders(0), 2).setTransaction(transaction)))
                .isNull();
    }

    @Test
    void aLaterCommitWinsOverAnOffsetThatIsPending() {
        TransactionRef transaction = init(1);
        commit(commitAs(NO_MEMBER, orders(0), 20).setTransaction(transaction));
        commit(commitAs(NO_MEMBER, orders(1), 20).setTransaction(transaction));

        assertThat(commit(commitAs(NO_MEMBER, orders(0), 5))).isNull();
        end(transaction, true);

        assertThat(List.of(offsetOf(orders(0)), offsetOf(orders(1)))).containsExactly(5L, 20L);
    }

    @Test
    void aNegativeOffsetIsNoneToTheSdk() {
        commit(commitAs(NO_MEMBER, orders(0), 5));
        assertThat(commit(commitAs(NO_MEMBER, orders(0), -1))).isNull();

        assertThat(offsetOf(orders(0))).isNull();
        assertThat(describeGroup().getOffsetsList()).isEmpty();
    }

    @Test
    void aClassicGroupKeepsItsOffsetsWhileItHasMembersAndCannotBeMovedOrDeleted() {
        assemble(a);
        commit(commitAs(a.claim(), orders(0), 7));
        idle(2L * PAST_EXPIRY_MILLIS, a);

        assertThat(commit(commitOf(orders(0), 0)).error()).isEqualTo(ErrorCode.GROUP_NOT_EMPTY);
        assertThat(groups.ask(call().setDeleteGroup(
                                        DeleteGroupRequest.newBuilder().setGroup(GROUP)))
                        .error())
                .isEqualTo(ErrorCode.GROUP_NOT_EMPTY);
        a.leave();
        loop.advance(59_000);
        assertThat(offsetOf(orders(0))).isEqualTo(7);
        loop.advance(12_000);
        assertThat(askToDescribeGroup().error()).isEqualTo(ErrorCode.UNKNOWN_GROUP);
    }
}
