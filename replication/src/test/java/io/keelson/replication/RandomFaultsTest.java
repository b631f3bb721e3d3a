package io.keelson.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.proto.peer.v1.PartitionRequest;
import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.replication.FakeLog.Job;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Faults in random order, under a controller that is slow, and elects only from the ISR. */
class RandomFaultsTest extends Story {
    private final Map<String, Write> writes = new LinkedHashMap<>();

    static IntStream seeds() {
        return IntStream.range(0, 60);
    }

    @ParameterizedTest
    @MethodSource("seeds")
    void acknowledgedWritesSurviveAndTheReplicasConverge(int seed) {
        SplittableRandom random = new SplittableRandom(seed);
        for (int step = 0; step < 150; step++) {
            act(random, nodes.get(random.nextInt(3)));
            loop.advance(random.nextInt(20) == 0 ? random.nextInt(4000) : random.nextInt(5));
        }
        mend();
        for (int i = 0; i < 5; i++) {
            aMomentPasses();
            grantProposal();
        }

        assertThat(orders.isr).hasSize(3);
        assertThat(orders.write("last").offset()).isNotNull();
        List<String> log = orders.logOn(orders.leader).values();
        assertThat(nodes)
                .allSatisfy(node -> assertThat(orders.logOn(node).values()).isEqualTo(log));
        assertThat(writes.values()).noneMatch(Write::isWaiting);
        writes.forEach((value, write) -> {
            if (write.offset() != null) {
                assertThat(log.get(write.offset().intValue())).isEqualTo(value);
            } else if (write.error() != ErrorCode.OUTCOME_UNKNOWN) {
                assertThat(log).doesNotContain(value);
            }
        });
    }

    private void act(SplittableRandom random, Node node) {
        switch (random.nextInt(16)) {
            case 0 -> network.silence(node.address, nodes.get(random.nextInt(3)).address);
            case 1 -> orders.logOn(node).stall(Job.values()[random.nextInt(3)]);
            case 2 -> node.hearsController = false;
            case 3, 4 -> mend();
            case 5, 6 -> grantProposal();
            case 7 -> electIfInSync(node);
            case 8 -> restart(node);
            default -> {
                String value = "record " + writes.size();
                writes.put(
                        value,
                        orders.send(random.nextBoolean() ? node : orders.leader, Batches.of(value), Acks.ACKS_ALL));
            }
        }
    }

    private void mend() {
        network.heal();
        for (Node node : nodes) {
            node.hearsController = true;
            orders.logOn(node).resume();
        }
        publish();
    }

    private void grantProposal() {
        orders.requestsOf(orders.leader).stream()
                .filter(PartitionRequest::hasProposeIsr)
                .findFirst()
                .ifPresent(request -> change(request.getProposeIsr().getIsrList().stream()
                        .filter(member -> nodes.get(member.getNodeId() - 1).epoch == member.getNodeEpoch())
                        .map(member -> nodes.get(member.getNodeId() - 1))
                        .toList()));
    }

    private void electIfInSync(Node node) {
        if (orders.isr.contains(node)) {
            orders.leader = node;
            orders.leaderEpoch++;
            change(orders.isr);
        }
    }

    private void restart(Node node) {
        node.cutPower();
        node.hearsController = true;
        start(node);
        List<Node> others =
                orders.isr.stream().filter(member -> !member.equals(node)).toList();
        if (node.equals(orders.leader)) {
            orders.leader = others.isEmpty() ? node : others.get(0);
            orders.leaderEpoch++;
        }
        change(others.isEmpty() ? orders.isr : others);
    }

    private void change(List<Node> isr) {
        orders.isr = isr;
        orders.partitionEpoch++;
        publish();
    }
}
