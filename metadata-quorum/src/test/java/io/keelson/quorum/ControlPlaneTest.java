package io.keelson.quorum;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.model.Answer;
import io.keelson.proto.peer.v1.QuorumStatus;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Failure;
import io.keelson.quorum.ControlCluster.Node;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.settings.Role;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Forming a cluster, and the calls that a node answers. */
class ControlPlaneTest {
    @ParameterizedTest
    @CsvSource({"1,0,1", "3,0,3", "5,0,3", "1,2,2", "3,3,3"})
    void clusterFormsAndAnyNodeChangesTopics(int voters, int storageOnly, int factor) {
        ControlCluster cluster = new ControlCluster(1, voters, storageOnly).start();
        Node last = cluster.node(voters + storageOnly);
        assertThat(cluster.loop.nowMillis()).isLessThan(1000);

        ChangeResponse created = cluster.create(last, "orders", 2);
        assertThat(created.getMetadataOffset())
                .isPositive()
                .isLessThanOrEqualTo(last.view.image().offset());
        assertThat(last.partitions("orders")).hasSize(2).allSatisfy(partition -> {
            assertThat(partition.isr()).hasSize(factor);
            assertThat(partition.replicas())
                    .allMatch(id -> cluster.node(id).roles.contains(Role.STORAGE));
        });

        cluster.<ChangeResponse>await(
                100,
                reply -> last.plane.alterTopic(
                        AlterTopicRequest.newBuilder()
                                .setName("orders")
                                .setPartitions(4)
                                .build(),
                        reply));
        assertThat(last.partitions("orders")).hasSize(4);

        DeleteTopicRequest delete =
                DeleteTopicRequest.newBuilder().setName("orders").build();
        cluster.<ChangeResponse>await(100, reply -> last.plane.deleteTopic(delete, reply));
        ChangeResponse again = cluster.await(100, reply -> last.plane.deleteTopic(delete, reply));
        assertThat(again.getFailure().getCode()).isEqualTo(ErrorCode.UNKNOWN_TOPIC);
        assertThat(cluster.running()).allSatisfy(node -> {
            assertThat(node.view.clusterId()).isNotEmpty().isEqualTo(last.view.clusterId());
            assertThat(node.view.voters()).hasSize(voters);
            assertThat(node.view.reachable()).hasSize(voters + storageOnly);
        });
    }

    @Test
    void anyNodeTellsHowFarEachMemberOfTheQuorumHasGot() {
        ControlCluster cluster = new ControlCluster(1, 3, 1).start();
        Node observer = cluster.node(4);
        Node dead = cluster.allBut(cluster.controller()).get(0);
        dead.kill();
        cluster.create(observer, "orders", 1);
        cluster.loop.advance(1000);

        Answer<QuorumStatus> answer = cluster.await(100, observer.plane::describeQuorum);

        QuorumStatus status = ((Answer.Given<QuorumStatus>) answer).value();
        assertThat(status.getLeaderId()).isEqualTo(cluster.controller().id);
        assertThat(status.getCommitIndex()).isEqualTo(observer.view.image().offset());
        assertThat(status.getMembersList()).hasSize(4).allSatisfy(member -> {
            int id = member.getMember().getNodeId();
            assertThat(member.getVoter()).isEqualTo(id != observer.id);
            assertThat(member.getSyncedIndex() < status.getCommitIndex()).isEqualTo(id == dead.id);
            assertThat(member.getSilentMillis() >= 1000).isEqualTo(id == dead.id);
            assertThat(member.getBehindMillis() >= 1000).isEqualTo(id == dead.id);
        });
    }

    @Test
    void nodeRegistersOnlyOnceItsDataFolderHasTheClusterId() {
        ControlCluster cluster = new ControlCluster(1, 1, 0);
        Node node = cluster.node(1);
        node.saveMillis = 5000;
        node.start();

        cluster.loop.advance(4000);
        assertThat(node.view.image().nodes()).isEmpty();

        cluster.awaitReady();
        assertThat(node.view.nodeEpoch())
                .hasValue(node.view.image().node(1).orElseThrow().epoch());
    }

    @Test
    void syncSeesWhatAnotherNodeHasJustBeenTold() {
        ControlCluster cluster = new ControlCluster(1, 3, 0).start();
        Node controller = cluster.controller();
        Node lagging = cluster.allBut(controller).get(0);
        cluster.network.silence(controller.address, lagging.address);
        cluster.create(controller, "orders", 1);
        cluster.loop.schedule(300, cluster.network::heal);

        Answer<MetadataImage> answer = cluster.await(1000, lagging.plane::sync);

        assertThat(valueOf(answer).topic("orders")).isPresent();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 2, 4, 6, 8, 10, 12, 14, 16})
    void creationSucceedsOnceWheneverTheControllerDies(int killAfterMillis) {
        ControlCluster cluster = new ControlCluster(killAfterMillis, 3, 0).start();
        Node controller = cluster.controller();
        Node via = cluster.allBut(controller).get(0);
        cluster.loop.schedule(killAfterMillis, controller::kill);

        ChangeResponse response = cluster.create(via, "orders", 3);

        assertThat(response.hasFailure()).as("%s", response).isFalse();
        assertThat(via.partitions("orders")).hasSize(3);
    }

    @Test
    void withAMajorityDeadCallsFailAtOnceButProducerIdsAndInputChecksStillWork() {
        ControlCluster cluster = new ControlCluster(1, 3, 0).start();
        Node survivor = cluster.controller();
        List<Node> dead = cluster.allBut(survivor);
        dead.forEach(Node::kill);
        long start = cluster.loop.nowMillis();

        Failure failure = cluster.create(survivor, "orders", 1).getFailure();

        assertThat(cluster.loop.nowMillis() - start).isLessThan(100);
        assertThat(failure.getCode()).isEqualTo(ErrorCode.NO_QUORUM);
        assertThat(failure.getMessage()).contains("nodes " + dead.get(0).id + ", " + dead.get(1).id + " are down");
        assertThat(survivor.view.controllerId()).isEmpty();
        assertThat(survivor.view.reachable()).containsExactly(survivor.id);
        assertThat(cluster.create(survivor, "a/b", 1).getFailure().getCode()).isEqualTo(ErrorCode.INVALID_TOPIC_NAME);
        assertThat(valueOf(cluster.await(0, survivor.plane::newProducerId))).isNotNegative();
    }

    @Test
    void isolatedControllerRefusesAChangeThatThenNeverHappens() {
        ControlCluster cluster = new ControlCluster(1, 3, 0).start();
        Node isolated = cluster.controller();
        cluster.isolate(isolated);

        assertThat(cluster.create(isolated, "orders", 1).getFailure().getCode()).isEqualTo(ErrorCode.NO_QUORUM);

        cluster.network.heal();
        cluster.awaitReady();
        assertThat(valueOf(cluster.await(1000, isolated.plane::sync)).topicsById())
                .isEmpty();
    }

    @Test
    void changeWhoseAnswerNeverComesHasAnUnknownOutcome() {
        ControlCluster cluster = new ControlCluster(1, 1, 1).start();
        Node via = cluster.node(2);
        cluster.loop.schedule(4, () -> cluster.network.silence(cluster.node(1).address, via.address));

        assertThat(cluster.create(via, "orders", 1).getFailure().getCode()).isEqualTo(ErrorCode.OUTCOME_UNKNOWN);
        assertThat(cluster.node(1).partitions("orders")).hasSize(1);
    }

    @Test
    void pendingCallsAreBoundedAndAllAnsweredAtClose() {
        ControlCluster cluster = new ControlCluster(1, 3, 0).start();
        Node node = cluster.node(1);
        List<Answer<MetadataImage>> answers = new ArrayList<>();

        IntStream.range(0, 1500).forEach(i -> node.plane.sync(answers::add));
        assertThat(answers).hasSize(500);

        node.kill();
        assertThat(answers).hasSize(1500).allMatch(answer -> answer instanceof Answer.Refused<?>);
    }

    @Test
    void producerIdsNeverRepeatAcrossNodesAndRestarts() {
        ControlCluster cluster = new ControlCluster(1, 3, 0).start();
        List<Long> ids = new ArrayList<>();

        for (Node restarted : cluster.running()) {
            for (Node node : cluster.running()) {
                IntStream.range(0, 1200).forEach(i -> node.plane.newProducerId(answer -> ids.add(valueOf(answer))));
            }
            cluster.loop.advance(200);
            restarted.kill();
            cluster.loop.advance(10);
            restarted.start();
            cluster.awaitReady();
        }

        assertThat(new HashSet<>(ids)).hasSize(9 * 1200);
    }

    private static <T> T valueOf(Answer<T> answer) {
        if (answer instanceof Answer.Given<T> given) {
            return given.value();
        }
        throw new AssertionError(answer);
    }
}
