package io.keelson.quorum.raft;

import static io.keelson.model.Invariant.check;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs quorums through seeded storms of faults under {@link SafetyChecks}. {@code -Draft.seeds=N} runs more. */
class RandomFaultsTest {
    static final int SEEDS = Integer.getInteger("raft.seeds", 40);
    private static final int STEPS = 300;

    @ParameterizedTest
    @ValueSource(ints = {1, 3, 5})
    void nothingAppliedIsEverLostOrChangedAndTheQuorumRecovers(int voterCount) {
        long appliedCount = 0;
        for (int seed = 0; seed < SEEDS; seed++) {
            try {
                appliedCount += new Storm(seed, voterCount).run().size();
            } catch (RuntimeException | AssertionError failure) {
                throw new AssertionError("Seed " + seed + " with " + voterCount + " voters: " + failure, failure);
            }
        }
        assertThat(appliedCount).as("entries applied during the storms").isGreaterThan(20L * SEEDS);
    }

    @Test
    void aSeedAlwaysGivesTheSameRun() {
        assertThat(new Storm(7, 5).run()).isEqualTo(new Storm(7, 5).run());
    }

    private static final class Storm {
        private final TestQuorum quorum;
        private final RandomGenerator random;
        private boolean isVoterLost;
        private int proposalCount;

        Storm(long seed, int voterCount) {
            quorum = new TestQuorum(seed, voterCount, 2);
            random = quorum.random;
            quorum.snapshotThresholdBytes = 50L << random.nextInt(8);
        }

        List<String> run() {
            quorum.startAll();
            for (int step = 0; step < STEPS; step++) {
                quorum.nodes.stream().filter(node -> node.isActive).forEach(this::use);
                quorum.loop.advance(random.nextInt(6));
                disturb(random.nextInt(3) == 0 ? quorum.activeLeader().orElseGet(this::anyNode) : anyNode());
                quorum.loop.advance(random.nextInt(new int[] {5, 30, 200, 1_000}[random.nextInt(4)]));
            }
            calm();
            quorum.commit("last");
            quorum.awaitAgreement();
            assertThat(quorum.nodes).allMatch(node -> node.applied.equals(quorum.checks.history()));
            return quorum.checks.history();
        }

        private void use(TestNode leader) {
            leader.tell(raft -> {
                for (int i = random.nextInt(4); i > 0 && raft.isActiveLeader(); i--) {
                    leader.propose("entry " + proposalCount++);
                }
                int appliedAnywhere = quorum.checks.history().size();
                raft.confirmLeadership(isConfirmed -> check(
                        !isConfirmed || leader.applied.size() >= appliedAnywhere,
                        "a confirmed leader is not stale",
                        leader.id));
            });
        }

        private void disturb(TestNode node) {
            isVoterLost &= !quorum.isEveryVoterSeated();
            switch (random.nextInt(24)) {
                case 0 -> node.powerCut();
                case 1 -> quorum.kill(node);
                case 2 -> wipe(node);
                case 3 -> quorum.network.isolate(node.id, anyNode().id);
                case 4 -> {
                    int deafId = anyNode().id;
                    quorum.network.drop(packet -> packet.from() == node.id && packet.to() == deafId);
                }
                case 5 -> quorum.network.degrade(random.nextInt(3) * 0.1, 1 << random.nextInt(8));
                case 6 -> node.diskMillis = 1L << random.nextInt(9);
                case 7 -> node.stallDisk();
                case 8 -> node.loop.pause();
                case 9 -> {
                    node.tell(RaftNode::transferLeadership);
                    quorum.loop.advance(random.nextInt(50));
                    quorum.kill(node);
                }
                case 10 -> {
                    if (random.nextInt(4) == 0) {
                        quorum.nodes.forEach(TestNode::powerCut);
                    }
                }
                case 11, 12, 13 -> quorum.network.heal();
                case 14, 15, 16 -> resumeAll();
                default -> quorum.startAll();
            }
        }

        private void wipe(TestNode node) {
            if (quorum.voters().contains(node)) {
                if (isVoterLost || quorum.voters().size() == 1) {
                    return;
                }
                isVoterLost = true;
            }
            node.powerCut();
            node.store.wipe();
            if (random.nextBoolean()) {
                node.clusterId = Optional.empty();
            }
        }

        private void resumeAll() {
            for (TestNode node : quorum.nodes) {
                node.releaseDisk();
                node.loop.resume();
            }
        }

        private void calm() {
            quorum.network.heal();
            quorum.network.degrade(0, 1);
            quorum.nodes.forEach(node -> node.diskMillis = 2);
            resumeAll();
            quorum.startAll();
            quorum.loop.advance(8_000);
            quorum.await("every voter is seated", quorum::isEveryVoterSeated);
        }

        private TestNode anyNode() {
            return quorum.nodes.get(random.nextInt(quorum.nodes.size()));
        }
    }
}
