package io.keelson.quorum.raft;

import static io.keelson.quorum.raft.TestQuorum.TIMEOUT_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.codahale.metrics.Histogram;
import io.keelson.model.CannotRunException;
import io.keelson.model.Invariant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ReplicationTest {
    private final TestQuorum quorum = TestQuorum.formed(3, 1);
    private final TestNode leader = quorum.leader();
    private final List<TestNode> followers = quorum.votersOtherThan(leader);
    private final TestNode observer = quorum.node(4);

    @BeforeEach
    void letTheDisksFinish() {
        quorum.loop.advance(10);
    }

    @Test
    void everyNodeAppliesAnEntryAfterOneSyncAndThreeHops() {
        leader.propose("paid");

        quorum.loop.advance(leader.diskMillis + 3);

        assertThat(quorum.nodes).allMatch(node -> node.applied.equals(List.of("paid")));
    }

    @Test
    void whatArrivesDuringAWriteFormsTheNextGroup() {
        Histogram syncs = leader.metrics.histogram("raft.sync.nanos");
        long before = syncs.getCount();
        leader.stallDisk();

        for (int i = 0; i < 50; i++) {
            quorum.commit("entry " + i);
        }
        leader.releaseDisk();
        quorum.loop.advance(10);

        assertThat(syncs.getCount() - before).isEqualTo(2);
        assertThat(leader.store.contents().entries())
                .isEqualTo(followers.get(0).store.contents().entries());
    }

    @Test
    void onlyVotersDisksCountTowardAMajority() {
        leader.stallDisk();
        followers.get(0).stallDisk();

        leader.propose("paid");
        quorum.loop.advance(3 * TIMEOUT_MILLIS);
        assertThat(quorum.checks.history()).isEmpty();
        leader.releaseDisk();
        quorum.loop.advance(2);

        assertThat(observer.applied).containsExactly("paid");
    }

    @Test
    void theOnlyVoterAppliesNothingThatAPowerCutCouldLose() {
        TestQuorum single = TestQuorum.formed(1, 1);
        single.leader().stallDisk();

        single.leader().propose("paid");
        single.loop.advance(TIMEOUT_MILLIS);

        assertThat(single.checks.history()).isEmpty();
    }

    @Test
    void aNewLeaderCommitsOldEntriesOnlyWithOneOfItsOwn() {
        // The entry fills an append, so that the follower can be given it without the next term's no-op.
        String large = "x".repeat(1 << 20);
        quorum.network.isolate(leader.id);
        long index = leader.propose(large);
        quorum.loop.advance(10);
        quorum.nodes.forEach(TestNode::powerCut);
        quorum.network.heal();
        TestNode follower = followers.get(0);
        quorum.network.drop(packet ->
                packet.message().getAppend().getEntriesList().stream().anyMatch(entry -> entry.getIndex() > index));

        quorum.start(leader);
        quorum.start(follower);
        quorum.await(
                "a majority has the old entry", () -> follower.store.contents().lastIndex() == index);
        quorum.loop.advance(TIMEOUT_MILLIS / 2);
        assertThat(leader.leaderId).hasValue(leader.id);
        assertThat(leader.isActive).isFalse();
        assertThat(quorum.checks.history()).isEmpty();
        quorum.network.heal();

        assertThat(quorum.awaitLeader(TIMEOUT_MILLIS).applied).hasSize(1);
    }

    @Test
    void aReturningLeaderDropsItsLongStrandedTailInAFewMessages() {
        quorum.commit("paid");
        quorum.network.isolate(leader.id);
        IntStream.range(0, 500).forEach(i -> leader.propose("stranded " + i));
        TestNode next = quorum.awaitLeaderOtherThan(leader, TIMEOUT_MILLIS);
        quorum.commit(IntStream.range(0, 600).mapToObj(i -> "shipped " + i).toArray(String[]::new));
        List<TestNetwork.Packet> rejections =
                quorum.network.record(packet -> packet.message().hasAppendRejection() && packet.to() == next.id);

        quorum.network.heal();
        quorum.awaitAgreement();

        assertThat(leader.applied).hasSize(601).noneMatch(value -> value.startsWith("stranded"));
        assertThat(rejections).hasSizeBetween(1, 3);
    }

    @Test
    void anEntryThatReplacesAnotherIsNotAcknowledgedOnTheOldOnesSync() {
        quorum.network.isolate(leader.id);
        long strandedIndex = leader.propose("stranded");
        TestNode next = quorum.awaitLeaderOtherThan(leader, TIMEOUT_MILLIS);
        quorum.network.heal();
        quorum.network.drop(packet -> packet.message().getAppend().getEntriesCount() > 0);
        quorum.await(
                "the old leader stores the new term",
                () -> leader.store.contents().hardState().getTerm() == next.term);
        leader.stallDisk();
        List<TestNetwork.Packet> acks = quorum.network.record(packet ->
                packet.from() == leader.id && packet.message().getAppendAck().getMatchedIndex() >= strandedIndex);

        quorum.network.heal();
        quorum.loop.advance(TIMEOUT_MILLIS);

        assertThat(acks)
                .isNotEmpty()
                .allMatch(packet -> packet.message().getAppendAck().getSyncedIndex() < strandedIndex);
    }

    @Test
    void whatIsInFlightToASilentFollowerIsBounded() {
        TestNode silent = followers.get(0);
        List<TestNetwork.Packet> sent = quorum.network.record(packet -> packet.to() == silent.id);
        quorum.network.isolate(silent.id);

        for (int i = 0; i < 40; i++) {
            quorum.commit(i + "x".repeat(256 << 10));
        }

        assertThat(sent.stream()
                        .mapToLong(packet -> packet.message().getSerializedSize())
                        .sum())
                .isBetween(1L << 20, 5L << 20);
        quorum.network.heal();
        quorum.awaitAgreement();
    }

    @Test
    void anEntryLargerThanTheWindowIsReplicated() {
        quorum.commit("x".repeat(16 << 20), "after");
        quorum.awaitAgreement();

        assertThat(observer.applied.stream().map(String::length)).containsExactly(16 << 20, 5);
    }

    @Test
    void leadershipIsConfirmedOnlyByARoundThatBeganAfterTheRequest() {
        List<Boolean> answers = new ArrayList<>();
        leader.raft.confirmLeadership(answers::add);
        followers.get(0).raft.confirmLeadership(answers::add);
        assertThat(answers).isEmpty();
        quorum.loop.advance(2);
        assertThat(answers).containsExactly(false, true);

        quorum.network.isolate(leader.id, observer.id);
        leader.raft.confirmLeadership(answers::add);
        quorum.loop.advance(2 * TIMEOUT_MILLIS);

        assertThat(answers).containsExactly(false, true, false);
    }

    @Test
    void theLeaderForgetsASilentObserverAndFeedsItOnItsReturn() {
        observer.powerCut();
        quorum.loop.advance(2 * TIMEOUT_MILLIS);
        List<TestNetwork.Packet> sent = quorum.network.record(packet -> packet.to() == observer.id);
        quorum.commit("missed");
        quorum.loop.advance(TIMEOUT_MILLIS);
        assertThat(sent).isEmpty();

        quorum.start(observer);
        quorum.loop.advance(10);

        assertThat(observer.applied).containsExactly("missed");
    }

    @Test
    void aFailedWriteHaltsTheNode() {
        leader.store.failWrites(true);
        leader.propose("paid");

        assertThatThrownBy(() -> quorum.loop.advance(10))
                .isInstanceOf(CannotRunException.class)
                .hasMessageContaining("No space left");
    }

    @Test
    void anErrorInTheStateMachineHaltsTheNode() {
        // The test's state machine refuses an entry when it has not been told the cluster id.
        observer.clusterId = Optional.empty();
        leader.propose("paid");

        assertThatThrownBy(() -> quorum.loop.advance(10)).isInstanceOf(AssertionError.class);
    }

    @Test
    void onlyTheActiveLeaderMayPropose() {
        assertThatThrownBy(() -> followers.get(0).propose("paid")).isInstanceOf(Invariant.Violation.class);
    }
}
