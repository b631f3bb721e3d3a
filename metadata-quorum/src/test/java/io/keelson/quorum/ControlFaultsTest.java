package io.keelson.quorum;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.quorum.ControlCluster.Node;
import io.keelson.quorum.image.MetadataImage;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import org.junit.jupiter.api.Test;

/** Topics are created through any node while nodes are killed, stopped and cut off at seeded moments. */
class ControlFaultsTest {
    @Test
    void everyAnswerIsTrueAndTheClusterHealsToOneImage() {
        List<ErrorCode> outcomes = new ArrayList<>();
        for (int seed = 0; seed < 30; seed++) {
            outcomes.addAll(new History(seed).run());
        }
        assertThat(outcomes).contains(ErrorCode.ERROR_CODE_UNSPECIFIED, ErrorCode.NO_QUORUM, ErrorCode.OUTCOME_UNKNOWN);
    }

    private static final class History {
        private final int seed;
        private final SplittableRandom random;
        private final ControlCluster cluster;
        private final List<Node> nodes;
        private final Set<Integer> stopping = new TreeSet<>();
        private final Map<String, ErrorCode> outcomes = new TreeMap<>();
        private int asked;

        History(int seed) {
            this.seed = seed;
            this.random = new SplittableRandom(seed);
            this.cluster = new ControlCluster(seed, seed % 3 == 0 ? 5 : 3, seed % 3 == 1 ? 3 : 0).start();
            this.nodes = cluster.running();
        }

        Collection<ErrorCode> run() {
            for (int step = 0; step < 120; step++) {
                act(nodes.get(random.nextInt(nodes.size())), nodes.get(random.nextInt(nodes.size())));
                cluster.loop.advance(random.nextInt(4) == 0 ? random.nextInt(1500) : random.nextInt(12));
            }
            cluster.network.heal();
            cluster.loop.advance(5000);
            nodes.stream().filter(node -> !node.running).forEach(Node::start);
            cluster.awaitReady();
            cluster.loop.advance(5000);
            nodes.forEach(Node::reportLogs);
            cluster.loop.advance(100);
            checkHealed();
            return outcomes.values();
        }

        private void act(Node node, Node other) {
            if (!node.running) {
                stopping.remove(node.id);
                node.start();
                return;
            }
            switch (random.nextInt(12)) {
                case 0 -> {
                    if (!stopping.contains(node.id)) {
                        node.kill();
                    }
                }
                case 1 -> {
                    if (stopping.add(node.id)) {
                        node.terminate();
                    }
                }
                case 2 -> cluster.isolate(node);
                case 3 -> cluster.network.silence(node.address, other.address);
                case 4, 5, 6 -> cluster.network.heal();
                default -> create(node, "t" + asked++);
            }
        }

        private void create(Node via, String name) {
            via.plane.createTopic(
                    CreateTopicRequest.newBuilder().setName(name).build(),
                    response -> assertThat(
                                    outcomes.put(name, response.getFailure().getCode()))
                            .as("answered once")
                            .isNull());
        }

        private void checkHealed() {
            MetadataImage image = nodes.get(0).view.image();
            assertThat(outcomes).as("seed %d", seed).hasSize(asked).doesNotContainValue(ErrorCode.TOPIC_EXISTS);
            outcomes.forEach((name, code) -> {
                if (code != ErrorCode.OUTCOME_UNKNOWN) {
                    assertThat(image.topic(name).isPresent())
                            .as("seed %d: %s was answered with %s", seed, name, code)
                            .isEqualTo(code == ErrorCode.ERROR_CODE_UNSPECIFIED);
                }
            });
            assertThat(nodes)
                    .as("seed %d", seed)
                    .allMatch(node -> node.hasLease() && node.view.image().equals(image));
            image.forEachPartition((id, state) ->
                    assertThat(state.hasLeader()).as("seed %d: %s", seed, state).isTrue());
        }
    }
}
