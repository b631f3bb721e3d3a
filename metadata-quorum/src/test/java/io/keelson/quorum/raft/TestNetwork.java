package io.keelson.quorum.raft;

import io.keelson.loop.ManualLoop;
import io.keelson.proto.peer.v1.RaftMessage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.random.RandomGenerator;

/** Carries Raft's messages between the nodes of a test, as badly as it is told to. */
final class TestNetwork {
    record Packet(int from, int to, RaftMessage message) {}

    private final ManualLoop loop;
    private final RandomGenerator random;
    private final Consumer<Packet> receiver;
    private final List<Predicate<Packet>> blocks = new ArrayList<>();
    private Consumer<Packet> watcher = packet -> {};
    private UnaryOperator<Packet> damage = UnaryOperator.identity();
    private double faultRate;
    private int maxDelayMillis = 1;

    TestNetwork(ManualLoop loop, RandomGenerator random, Consumer<Packet> receiver) {
        this.loop = loop;
        this.random = random;
        this.receiver = receiver;
    }

    void send(Packet sent) {
        watcher.accept(sent);
        if (blocks.stream().anyMatch(block -> block.test(sent)) || isFaulty()) {
            return;
        }
        Packet packet = damage.apply(sent);
        loop.schedule(random.nextInt(1, maxDelayMillis + 1), () -> receiver.accept(packet));
        if (isFaulty()) {
            // Some copies come so late that their sender has been restarted or wiped.
            loop.schedule(random.nextInt(random.nextBoolean() ? 50 : 5_000), () -> receiver.accept(packet));
        }
    }

    /** Loses and repeats this share of the messages, and reorders them within the delay. */
    void degrade(double faultRate, int maxDelayMillis) {
        this.faultRate = faultRate;
        this.maxDelayMillis = maxDelayMillis;
    }

    void drop(Predicate<Packet> block) {
        blocks.add(block);
    }

    /** Cuts the nodes off from the rest, but not from each other. */
    void isolate(Integer... nodeIds) {
        List<Integer> island = List.of(nodeIds);
        drop(packet -> island.contains(packet.from()) != island.contains(packet.to()));
    }

    void heal() {
        blocks.clear();
    }

    void damage(UnaryOperator<Packet> damage) {
        this.damage = damage;
    }

    /** A list that gains each matching message as it is sent, whether or not it arrives. */
    List<Packet> record(Predicate<Packet> picked) {
        List<Packet> recorded = new ArrayList<>();
        watcher = watcher.andThen(packet -> {
            if (picked.test(packet)) {
                recorded.add(packet);
            }
        });
        return recorded;
    }

    private boolean isFaulty() {
        return faultRate > 0 && random.nextDouble() < faultRate;
    }
}
