package io.keelson.quorum.raft;

import static io.keelson.quorum.raft.TestQuorum.TIMEOUT_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import org.junit.jupiter.api.Test;

/** The changes of voters that an operator asks for. */
class SeatChangeTest {
    @Test
    void everyFounderCanBeReplacedWhileAnObserverIsAway() {
        TestQuorum quorum = formed(3, 4);
        quorum.commit("paid");
        quorum.kill(quorum.node(7));

        for (int founder = 1; founder <= 3; founder++) {
            change(quorum, founder + 3, true);
            change(quorum, founder, false);
            quorum.kill(quorum.node(founder));
        }
        quorum.awaitLeader(TIMEOUT_MILLIS);
        quorum.commit("shipped");
        quorum.start(quorum.node(7));
        quorum.awaitAgreement();

        assertThat(quorum.leader().raft.voterIds()).containsExactly(4, 5, 6);
        assertThat(quorum.node(7).applied).containsExactly("paid", "shipped");
    }

    @Test
    void aLeaderHandsOverBeforeItLosesItsVote() {
        TestQuorum quorum = formed(3, 0);
        TestNode old = quorum.leader();

        change(quorum, old.id, false);
        quorum.awaitAgreement();

        assertThat(quorum.leader()).isNotSameAs(old);
        assertThat(old.voters).hasSize(2).doesNotContain(old.member());
    }

    @Test
    void aChangeThatWouldLeaveNoMajorityUpIsRefused() {
        TestQuorum quorum = formed(3, 1);
        List<TestNode> others = quorum.votersOtherThan(quorum.leader());
        quorum.kill(others.get(0));
        quorum.kill(quorum.node(4));
        quorum.loop.advance(TIMEOUT_MILLIS);

        assertThatThrownBy(() -> change(quorum, others.get(1).id, false)).hasMessageContaining("cost the quorum");
        assertThatThrownBy(() -> change(quorum, 4, true)).hasMessageContaining("not following");
        assertThatThrownBy(() -> change(formed(1, 0), 1, false)).hasMessageContaining("cost the quorum");
    }

    @Test
    void aRemovalThatOnlyTheRemovedCouldHaveKeptDoesNotBlockElections() {
        TestQuorum quorum = formed(3, 0);
        List<TestNode> others = quorum.votersOtherThan(quorum.leader());
        change(quorum, others.get(0).id, false);
        quorum.kill(others.get(0));
        TestNode leader = quorum.leader();

        leader.stallDisk();
        leader.raft.changeSeat(others.get(1).id, false);
        quorum.loop.advance(100);
        quorum.kill(leader);
        leader.releaseDisk();
        quorum.start(leader);

        assertThat(quorum.awaitLeader(5 * TIMEOUT_MILLIS).raft.voterIds()).hasSize(2);
    }

    @Test
    void aLeaderThatIsCutOffCannotRemoveItsPeersOneAfterAnother() {
        TestQuorum quorum = formed(5, 0);
        TestNode old = quorum.leader();
        quorum.network.isolate(old.id);

        quorum.votersOtherThan(old).forEach(peer -> old.raft.changeSeat(peer.id, false));
        assertThat(old.raft.voterIds()).hasSize(4);
        quorum.awaitLeaderOtherThan(old, 2 * TIMEOUT_MILLIS);
        quorum.network.heal();
        quorum.commit("shipped");
        quorum.awaitAgreement();

        assertThat(old.raft.voterIds()).hasSize(5);
    }

    private static TestQuorum formed(int voters, int observers) {
        TestQuorum quorum = new TestQuorum(1, voters, observers);
        quorum.observersMayVote = true;
        return quorum.form();
    }

    private static void change(TestQuorum quorum, int nodeId, boolean isWanted) {
        quorum.await(
                "the change commits",
                () -> quorum.activeLeader()
                        .filter(leader -> leader.raft.changeSeat(nodeId, isWanted))
                        .isPresent());
    }
}
