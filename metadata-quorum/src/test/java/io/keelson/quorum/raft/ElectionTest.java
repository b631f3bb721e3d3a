package io.keelson.quorum.raft;

import static io.keelson.quorum.raft.TestQuorum.TIMEOUT_MILLIS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ElectionTest {
    @ParameterizedTest
    @ValueSource(ints = {3, 5})
    void aDeadLeaderIsReplacedAtOnceInOneTerm(int voterCount) {
        for (int seed = 0; seed < 100; seed++) {
            TestQuorum quorum = new TestQuorum(seed, voterCount, 1).form();
            TestNode old = quorum.leader();
            old.propose("in flight");
            quorum.loop.advance(seed % 5);

            quorum.kill(old);
            TestNode next = quorum.awaitLeader(100);

            assertThat(next.term).isEqualTo(old.term + 1);
            TestNode observer = quorum.node(voterCount + 1);
            quorum.loop.runUntil("the observer follows", 10, () -> observer.leaderId.equals(next.leaderId));
        }
    }

    @Test
    void aSilentLeaderIsReplacedWithinTheTimeout() {
        for (int seed = 0; seed < 100; seed++) {
            TestQuorum quorum = new TestQuorum(seed, 3, 0).form();
            TestNode old = quorum.leader();

            old.powerCut();

            assertThat(quorum.awaitLeader(TIMEOUT_MILLIS).term).isEqualTo(old.term + 1);
        }
    }

    @Test
    void aLeaderThatRestartsBeforeItIsMissedDoesNotHoldUpTheElection() {
        TestQuorum quorum = TestQuorum.formed(3, 0);
        TestNode old = quorum.leader();
        long oldTerm = old.term;

        old.powerCut();
        quorum.start(old);

        assertThat(quorum.awaitLeader(100).term).isGreaterThan(oldTerm);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 5})
    void aRestartedClusterHasALeaderAtOnceAndHasLostNothing(int voterCount) {
        for (int seed = 0; seed < 50; seed++) {
            TestQuorum quorum = new TestQuorum(seed, voterCount, 0).form();
            quorum.commit("paid");
            quorum.leader().propose("in flight");
            quorum.loop.advance(seed % 4);

            quorum.nodes.forEach(TestNode::powerCut);
            quorum.loop.advance(10);
            quorum.startAll();

            assertThat(quorum.awaitLeader(100).applied).startsWith("paid");
        }
    }

    @Test
    void anIsolatedVoterDoesNotDeposeTheLeaderOnItsReturn() {
        TestQuorum quorum = TestQuorum.formed(3, 0);
        TestNode leader = quorum.leader();
        long term = leader.term;

        quorum.network.isolate(quorum.votersOtherThan(leader).get(0).id);
        quorum.loop.advance(20 * TIMEOUT_MILLIS);
        quorum.network.heal();
        quorum.awaitAgreement();

        assertThat(quorum.nodes).allMatch(node -> node.term == term);
    }

    @Test
    void aVoterThatCannotHearTheLeaderGetsNoSupportFromOneThatCan() {
        TestQuorum quorum = TestQuorum.formed(3, 0);
        TestNode leader = quorum.leader();
        long term = leader.term;
        TestNode deaf = quorum.votersOtherThan(leader).get(0);

        quorum.network.drop(packet -> packet.from() == leader.id && packet.to() == deaf.id);
        quorum.loop.advance(20 * TIMEOUT_MILLIS);

        assertThat(leader.isActive).isTrue();
        assertThat(quorum.nodes).allMatch(node -> node.term == term);
    }

    @Test
    void aLeaderThatCanSendButNotHearMakesWayForAnother() {
        TestQuorum quorum = TestQuorum.formed(3, 0);
        TestNode old = quorum.leader();

        quorum.network.drop(packet -> packet.to() == old.id);
        quorum.awaitLeaderOtherThan(old, 2 * TIMEOUT_MILLIS);

        assertThat(old.isActive).isFalse();
    }

    @Test
    void aLeaderThatReachesOnlyAMinorityResigns() {
        TestQuorum quorum = TestQuorum.formed(5, 1);
        TestNode old = quorum.leader();

        quorum.network.isolate(old.id, quorum.votersOtherThan(old).get(0).id, 6);
        quorum.loop.advance(TIMEOUT_MILLIS + 200);

        assertThat(old.leaderId).isEmpty();
        assertThat(quorum.leader()).isNotSameAs(old);
    }

    @Test
    void aLeaderResignsAtOnceWhenItsMajorityIsKnownDead() {
        TestQuorum quorum = TestQuorum.formed(3, 0);
        TestNode leader = quorum.leader();

        quorum.kill(quorum.votersOtherThan(leader).get(0));
        quorum.loop.advance(20);
        assertThat(leader.isActive).isTrue();
        quorum.kill(quorum.votersOtherThan(leader).get(1));
        quorum.loop.advance(20);

        assertThat(leader.isActive).isFalse();
    }

    @Test
    void nodesThatWerePausedDoNotBlameEachOther() {
        TestQuorum quorum = TestQuorum.formed(3, 0);
        TestNode leader = quorum.leader();
        List<TestNetwork.Packet> requests =
                quorum.network.record(packet -> packet.message().hasVoteRequest());

        quorum.loop.freeze(30 * TIMEOUT_MILLIS);
        quorum.loop.advance(TIMEOUT_MILLIS);

        assertThat(leader.isActive).isTrue();
        assertThat(requests).isEmpty();
    }

    @Test
    void aVoteIsNotSentUntilItIsOnDisk() {
        TestQuorum quorum = TestQuorum.formed(3, 0);
        quorum.loop.advance(10);
        TestNode slow = quorum.votersOtherThan(quorum.leader()).get(1);
        slow.stallDisk();

        quorum.kill(quorum.leader());
        quorum.loop.advance(5 * TIMEOUT_MILLIS);
        assertThat(quorum.nodes).allMatch(node -> node.leaderId.isEmpty());
        slow.releaseDisk();

        assertThat(quorum.awaitLeader(100)).isNotSameAs(slow);
    }

    @Test
    void disksSlowerThanTheTimeoutStillElectAndKeepALeader() {
        TestQuorum quorum = TestQuorum.formed(3, 0);
        quorum.nodes.forEach(node -> node.diskMillis = 3 * TIMEOUT_MILLIS / 2);

        quorum.kill(quorum.leader());
        TestNode leader = quorum.awaitLeader(10 * TIMEOUT_MILLIS);
        quorum.commit("slowly");

        assertThat(leader.isActive).isTrue();
    }

    @Test
    void aLeaderWhoseDiskHasStalledGoesOnUntilItsFollowersAloneAreNoMajority() {
        TestQuorum quorum = TestQuorum.formed(3, 0);
        TestNode stalled = quorum.leader();
        stalled.stallDisk();
        quorum.commit("first");
        quorum.loop.advance(10 * TIMEOUT_MILLIS);
        quorum.commit("second");
        assertThat(quorum.leader()).isSameAs(stalled);

        int unreachableId = quorum.votersOtherThan(stalled).get(0).id;
        quorum.network.drop(packet -> packet.from() == stalled.id && packet.to() == unreachableId);

        TestNode next = quorum.awaitLeaderOtherThan(stalled, 3 * TIMEOUT_MILLIS);
        quorum.commit("third");
        assertThat(next.applied).containsExactly("first", "second", "third");
    }

    @Test
    void aStoppingLeaderHandsOverItsLastProposalAndNeverCampaignsAgain() {
        TestQuorum quorum = TestQuorum.formed(3, 0);
        TestNode old = quorum.leader();
        old.propose("last");

        assertThat(old.raft.transferLeadership()).isTrue();
        assertThat(old.isActive).isFalse();
        TestNode next = quorum.awaitLeader(50);
        assertThat(next.applied).containsExactly("last");

        List<TestNetwork.Packet> requests = quorum.network.record(
                packet -> packet.from() == old.id && packet.message().hasVoteRequest());
        quorum.kill(next);
        quorum.loop.advance(3 * TIMEOUT_MILLIS);
        assertThat(requests).isEmpty();
        assertThat(quorum.leader()).isNotIn(old, next);
    }

    @Test
    void aHandoverPassesOverAVoterThatIsStoppingToo() {
        TestQuorum quorum = TestQuorum.formed(3, 0);
        quorum.loop.advance(10);
        List<TestNode> others = quorum.votersOtherThan(quorum.leader());

        assertThat(others.get(0).raft.transferLeadership()).isFalse();
        quorum.leader().raft.transferLeadership();

        assertThat(quorum.awaitLeader(TIMEOUT_MILLIS / 4)).isSameAs(others.get(1));
    }

    @Test
    void aHandoverWithNoTakerEndsInResignation() {
        TestQuorum quorum = TestQuorum.formed(3, 0);
        TestNode old = quorum.leader();

        quorum.nodes.forEach(node -> node.raft.transferLeadership());
        quorum.loop.advance(TIMEOUT_MILLIS);

        assertThat(old.leaderId).isEmpty();
    }

    @Test
    void theOnlyVoterLeadsUntilItStops() {
        TestQuorum quorum = TestQuorum.formed(1, 1);

        assertThat(quorum.leader().raft.transferLeadership()).isFalse();

        assertThat(quorum.node(1).raft.isActiveLeader()).isTrue();
    }
}
