package io.keelson.quorum.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.model.CannotRunException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FormationTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 3, 5})
    void blankVotersHaveALeaderSoonAfterTheLastOneConnects(int voterCount) {
        for (int seed = 0; seed < 50; seed++) {
            TestQuorum quorum = new TestQuorum(seed, voterCount, 1);
            List<TestNode> order = new ArrayList<>(quorum.voters());
            Collections.shuffle(order, new Random(seed));
            for (TestNode node : order) {
                quorum.loop.advance(quorum.random.nextBoolean() ? 0 : quorum.random.nextInt(3_000));
                assertThat(quorum.activeLeader()).isEmpty();
                quorum.start(node);
            }

            quorum.awaitLeader(100);
            quorum.form();

            assertThat(quorum.isEveryVoterSeated()).isTrue();
            assertThat(quorum.nodes).allMatch(node -> node.clusterId.isPresent());
        }
    }

    @Test
    void aWipedNodeCannotFoundASecondClusterEvenWithAnotherWipedNode() {
        TestQuorum quorum = TestQuorum.formed(3, 0);
        quorum.commit("kept");
        TestNode survivor = quorum.leader();

        quorum.network.isolate(survivor.id);
        quorum.votersOtherThan(survivor).forEach(quorum::wipe);
        quorum.loop.advance(20_000);
        quorum.network.heal();
        quorum.loop.advance(20_000);

        assertThat(quorum.activeLeader()).isEmpty();
        assertThat(quorum.votersOtherThan(survivor))
                .allMatch(node -> node.store.contents().lastIndex() == 0);
    }

    @Test
    void aFoundingWhoseOtherStoresAreLostBeforeItCommitsIsMadeAgain() {
        TestQuorum quorum = new TestQuorum(1, 3, 1);
        quorum.network.drop(packet -> packet.message().hasAppend());
        quorum.startAll();
        quorum.await(
                "the founder stores the set",
                () -> quorum.node(1).store.contents().lastIndex() > 0);

        quorum.wipe(quorum.node(2));
        quorum.wipe(quorum.node(3));
        quorum.network.heal();
        quorum.awaitAgreement();

        assertThat(quorum.isEveryVoterSeated()).isTrue();
    }

    @Test
    void aNodeWhoseDataFolderKnowsAClusterFoundsNoOther() {
        TestQuorum quorum = new TestQuorum(1, 3, 0);
        quorum.node(2).clusterId = Optional.of("earlier");

        quorum.startAll();
        quorum.loop.advance(20_000);

        assertThat(quorum.nodes).allMatch(node -> node.store.contents().isBlank());
    }

    @Test
    void aNodeWhoseDataFolderKnowsAClusterJoinsNoOther() {
        TestQuorum quorum = new TestQuorum(1, 3, 1);
        quorum.node(4).clusterId = Optional.of("earlier");

        quorum.startAll();
        quorum.awaitLeader(100);
        quorum.commit("private");
        quorum.loop.advance(5_000);

        assertThat(quorum.node(4).store.contents().isBlank()).isTrue();
    }

    @Test
    void nodesThatDisagreeAboutTheVotersFoundNothing() {
        TestQuorum quorum = new TestQuorum(1, 4, 0);

        quorum.start(quorum.node(1), List.of(1, 2, 3));
        quorum.start(quorum.node(2), List.of(1, 2, 3));
        quorum.start(quorum.node(3), List.of(2, 3, 4));
        quorum.start(quorum.node(4), List.of(2, 3, 4));
        quorum.loop.advance(20_000);

        assertThat(quorum.nodes).allMatch(node -> node.store.contents().isBlank());
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 5})
    void aListOfVotersThatIsEditedAfterTheFoundingChangesNoVote(int editedCount) {
        TestQuorum quorum = TestQuorum.formed(3, 0);
        quorum.commit("kept");
        quorum.loop.advance(100);
        quorum.node(1).powerCut();
        List<Integer> edited = IntStream.rangeClosed(1, editedCount).boxed().toList();

        quorum.network.isolate(1);
        quorum.start(quorum.node(1), edited);
        quorum.loop.advance(5 * TestQuorum.TIMEOUT_MILLIS);
        assertThat(quorum.node(1).leaderId).isEmpty();

        quorum.network.heal();
        quorum.awaitAgreement();
        assertThat(quorum.node(1).raft.voterIds()).containsExactly(1, 2, 3);
        assertThat(quorum.node(1).applied).containsExactly("kept");
    }

    @Test
    void aStoreOfAnotherClusterIsRefused() {
        TestQuorum quorum = TestQuorum.formed(3, 0);
        quorum.node(1).powerCut();
        quorum.node(1).clusterId = Optional.of("other");

        assertThatThrownBy(quorum::startAll)
                .isInstanceOf(CannotRunException.class)
                .hasMessageContaining("belongs to cluster 'other'");
    }

    @Test
    void theOnlyVoterRefusesToStartOnceItHasLostItsStore() {
        TestQuorum quorum = TestQuorum.formed(1, 0);
        quorum.node(1).powerCut();
        quorum.node(1).store.wipe();

        assertThatThrownBy(quorum::startAll)
                .isInstanceOf(CannotRunException.class)
                .hasMessageContaining("only voter");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void formationSurvivesALostStoreAtEveryStep(boolean othersLosePower) {
        for (int millis = 0; millis < 25; millis++) {
            for (int victimId = 1; victimId <= 3; victimId++) {
                TestQuorum quorum = new TestQuorum(millis, 3, 1);
                quorum.startAll();
                quorum.loop.advance(millis);

                TestNode victim = quorum.node(victimId);
                quorum.nodes.stream()
                        .filter(node -> othersLosePower || node == victim)
                        .forEach(TestNode::powerCut);
                victim.store.wipe();
                quorum.startAll();

                quorum.await("every voter is seated", quorum::isEveryVoterSeated);
                quorum.commit("first");
                quorum.awaitAgreement();
                assertThat(victim.applied).containsExactly("first");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {3, 5})
    void anyNumberOfWipesBeforeTheFoundingIsAcknowledgedLeavesOneCluster(int voterCount) {
        for (int seed = 0; seed < RandomFaultsTest.SEEDS * 4; seed++) {
            TestQuorum quorum = new TestQuorum(seed, voterCount, 1);
            quorum.network.degrade(0.15, 20);
            List<TestNetwork.Packet> acks = quorum.network.record(
                    packet -> packet.message().getAppendAck().getSyncedIndex() > 0);
            quorum.startAll();

            // With every store gone the terms would start again, which the checks would take for two leaders of one.
            List<TestNode> victims = quorum.votersOtherThan(quorum.node(1 + seed % voterCount));
            for (int wipes = 0; wipes < 30 && acks.isEmpty(); wipes++) {
                quorum.wipe(victims.get(quorum.random.nextInt(victims.size())));
                quorum.loop.advance(quorum.random.nextInt(quorum.random.nextBoolean() ? 5 : 200));
            }

            quorum.loop.runUntil("every voter is seated, seed " + seed, 120_000, quorum::isEveryVoterSeated);
            quorum.awaitAgreement();
            assertThat(quorum.nodes).allMatch(node -> node.clusterId.equals(quorum.leader().clusterId));
        }
    }
}
