package io.keelson.quorum.raft;

import io.keelson.loop.ManualLoop;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/** Voters and observers on one manual loop, numbered from 1 with the voters first, all under {@link SafetyChecks}. */
final class TestQuorum {
    static final long TIMEOUT_MILLIS = 2_000;

    final ManualLoop loop = new ManualLoop();
    final SafetyChecks checks = new SafetyChecks();
    final List<TestNode> nodes = new ArrayList<>();
    final RandomGenerator random;
    final TestNetwork network;
    long snapshotThresholdBytes = 1 << 30;
    boolean observersMayVote;

    private final List<Integer> voterIds;

    TestQuorum(long seed, int voterCount, int observerCount) {
        random = new SplittableRandom(seed);
        network = new TestNetwork(
                loop,
                random,
                packet -> node(packet.to()).tell(raft -> raft.onMessage(packet.from(), packet.message())));
        voterIds = IntStream.rangeClosed(1, voterCount).boxed().toList();
        IntStream.rangeClosed(1, voterCount + observerCount).forEach(id -> nodes.add(new TestNode(id, this)));
    }

    static TestQuorum formed(int voterCount, int observerCount) {
        return new TestQuorum(1, voterCount, observerCount).form();
    }

    TestQuorum form() {
        startAll();
        awaitAgreement();
        return this;
    }

    TestNode node(int id) {
        return nodes.get(id - 1);
    }

    List<TestNode> voters() {
        return nodes.subList(0, voterIds.size());
    }

    List<TestNode> votersOtherThan(TestNode node) {
        return voters().stream().filter(voter -> voter != node).toList();
    }

    void startAll() {
        nodes.stream().filter(node -> !node.isUp).forEach(this::start);
    }

    void start(TestNode node) {
        start(node, voterIds);
    }

    void start(TestNode node, List<Integer> configuredVoterIds) {
        node.start(new RaftConfig(
                node.id,
                configuredVoterIds,
                observersMayVote || voterIds.contains(node.id),
                node.clusterId,
                TIMEOUT_MILLIS,
                snapshotThresholdBytes));
        for (TestNode peer : nodes) {
            if (peer != node && peer.isUp) {
                peer.tell(raft -> raft.onPeerConnected(node.id));
                node.tell(raft -> raft.onPeerConnected(peer.id));
            }
        }
    }

    /** Ends the process. Its peers find out within a few milliseconds, each in its own time. */
    void kill(TestNode node) {
        node.powerCut();
        nodes.forEach(peer -> loop.schedule(random.nextInt(2, 20), () -> peer.tell(raft -> raft.onPeerDead(node.id))));
    }

    /** Restarts the node with an empty data folder. */
    void wipe(TestNode node) {
        node.powerCut();
        node.store.wipe();
        node.clusterId = Optional.empty();
        start(node);
    }

    /** The active leader of the highest term. */
    Optional<TestNode> activeLeader() {
        return nodes.stream().filter(node -> node.isActive).max(Comparator.comparingLong(node -> node.term));
    }

    TestNode leader() {
        return activeLeader().orElseThrow();
    }

    TestNode awaitLeader(long limitMillis) {
        loop.runUntil("a leader is active", limitMillis, () -> activeLeader().isPresent());
        return leader();
    }

    TestNode awaitLeaderOtherThan(TestNode old, long limitMillis) {
        loop.runUntil(
                "another leader is active",
                limitMillis,
                () -> activeLeader().filter(node -> node != old).isPresent());
        return leader();
    }

    void commit(String... values) {
        TestNode leader = leader();
        Arrays.stream(values).forEach(leader::propose);
        await("the leader applies", () -> leader.applied.contains(values[values.length - 1]));
    }

    void await(String description, BooleanSupplier condition) {
        loop.runUntil(description, 10 * TIMEOUT_MILLIS, condition);
    }

    /** Waits until every running node follows one active leader and has applied all that any node has. */
    void awaitAgreement() {
        await(
                "the nodes agree",
                () -> activeLeader().isPresent()
                        && nodes.stream().filter(node -> node.isUp).allMatch(this::agrees));
    }

    /** Whether the leader's committed voters are the stores that the voting nodes have now. */
    boolean isEveryVoterSeated() {
        return activeLeader()
                .filter(leader -> leader.voters.equals(
                        voters().stream().map(TestNode::member).toList()))
                .isPresent();
    }

    private boolean agrees(TestNode node) {
        return node.leaderId.equals(OptionalInt.of(leader().id))
                && node.term == leader().term
                && node.voters.equals(leader().voters)
                && node.applied.size() == checks.history().size();
    }
}
