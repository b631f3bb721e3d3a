package io.keelson.quorum.raft;

import static io.keelson.quorum.raft.TestQuorum.TIMEOUT_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.peer.v1.RaftEntry;
import java.util.List;
import org.junit.jupiter.api.Test;

class VoterChangeTest {
    @Test
    void aWipedVoterIsRemovedAndThenAddedWithItsNewStore() {
        TestQuorum quorum = TestQuorum.formed(3, 1);
        quorum.commit("paid");
        TestNode leader = quorum.leader();
        TestNode wiped = quorum.votersOtherThan(leader).get(0);
        Member lost = wiped.member();

        quorum.wipe(wiped);
        quorum.loop.runUntil("it is a voter again", 100, quorum::isEveryVoterSeated);

        assertThat(voterCounts(leader)).containsExactly(3, 2, 3);
        assertThat(leader.voters).doesNotContain(lost);
        quorum.kill(leader);
        assertThat(quorum.awaitLeader(100).applied).containsExactly("paid");
    }

    @Test
    void aWipedVoterCannotHelpElectALeaderThatLacksACommittedEntry() {
        TestQuorum quorum = TestQuorum.formed(3, 0);
        TestNode holder = quorum.leader();
        TestNode wiped = quorum.votersOtherThan(holder).get(0);
        TestNode ignorant = quorum.votersOtherThan(holder).get(1);
        quorum.network.isolate(ignorant.id);
        quorum.commit("paid");

        quorum.network.heal();
        quorum.network.isolate(holder.id);
        quorum.wipe(wiped);
        quorum.loop.advance(10 * TIMEOUT_MILLIS);
        assertThat(quorum.nodes).allMatch(node -> node.leaderId.isEmpty());
        quorum.network.heal();
        quorum.awaitAgreement();

        assertThat(ignorant.applied).containsExactly("paid");
    }

    @Test
    void aNewStoreIsNotSeatedBeforeItHasSyncedTheLog() {
        TestQuorum quorum = TestQuorum.formed(3, 0);
        TestNode wiped = quorum.votersOtherThan(quorum.leader()).get(0);

        wiped.stallDisk();
        quorum.wipe(wiped);
        quorum.loop.advance(3 * TIMEOUT_MILLIS);

        assertThat(voterCounts(quorum.leader())).containsExactly(3);
    }

    @Test
    void aChangeThatCannotCommitBlocksTheNextAndIsUndoneByTruncation() {
        TestQuorum quorum = TestQuorum.formed(5, 0);
        TestNode old = quorum.leader();
        TestNode wiped = quorum.votersOtherThan(old).get(0);

        quorum.network.isolate(old.id, wiped.id);
        quorum.wipe(wiped);
        quorum.awaitLeaderOtherThan(old, TIMEOUT_MILLIS);
        assertThat(voterCounts(old)).containsExactly(5, 4);
        wiped.powerCut();
        quorum.network.heal();
        quorum.commit("shipped");
        quorum.awaitAgreement();
        quorum.loop.advance(10);

        assertThat(voterCounts(old)).containsExactly(5);
        assertThat(old.metrics.getGauges().get("raft.voters").getValue()).isEqualTo(5L);
    }

    @Test
    void aNewLeaderFinishesAReplacementThatTheOldOneBegan() {
        TestQuorum quorum = TestQuorum.formed(5, 0);
        TestNode old = quorum.leader();
        TestNode wiped = quorum.votersOtherThan(old).get(0);
        quorum.wipe(wiped);
        quorum.await("the lost store is removed", () -> old.voters.size() == 4);

        quorum.network.isolate(old.id);
        quorum.kill(old);
        quorum.await("every voter is seated", quorum::isEveryVoterSeated);

        assertThat(voterCounts(quorum.leader())).containsExactly(5, 4, 5);
    }

    @Test
    void twoWipedVotersOfFiveAreReplacedOneChangeAtATime() {
        TestQuorum quorum = TestQuorum.formed(5, 0);

        quorum.votersOtherThan(quorum.leader()).subList(0, 2).forEach(quorum::wipe);
        quorum.await("every voter is seated", quorum::isEveryVoterSeated);

        assertThat(voterCounts(quorum.leader())).isIn(List.of(5, 4, 5, 4, 5), List.of(5, 4, 3, 4, 5));
    }

    private static List<Integer> voterCounts(TestNode node) {
        return node.store.contents().entries().stream()
                .filter(RaftEntry::hasVoters)
                .map(entry -> entry.getVoters().getMembersCount())
                .toList();
    }
}
