package io.keelson.client.session;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.FakePartition;
import io.keelson.client.KeelsonException;
import io.keelson.client.Reason;
import io.keelson.client.Stage;
import io.keelson.client.TopicPartition;
import io.keelson.model.Address;
import io.keelson.proto.v1.Metadata;
import io.keelson.settings.ClientSettings;
import java.util.List;
import org.junit.jupiter.api.Test;

class ClusterSessionTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);

    private final Stage stage = new Stage();
    private final FakePartition orders =
            stage.cluster.create("orders", 1).partitions().get(0);
    private ClusterSession session;

    @Test
    void aClusterThatRefusesAtFirstContactIsAQuickErrorThatNamesEveryAddress() {
        connect("bootstrap.servers=nowhere:1,nowhere:2");

        KeelsonException failure = lookUpFailure("orders", 0);

        assertThat(failure.reason()).isEqualTo(Reason.UNREACHABLE);
        assertThat(failure)
                .hasMessageContainingAll("nowhere:1 (connection refused)", "nowhere:2", "Check that it is running");
        assertThat(stage.loop.nowMillis()).isBetween(2000L, 2100L);
        assertThat(stage.troubles).isEmpty();
    }

    @Test
    void oneLiveBootstrapAddressIsEnough() {
        stage.silence(1);
        stage.kill(2);
        connect("bootstrap.servers=node1:7400,node2:7400,node3:7400,nowhere:1");

        assertThat(lookUp("orders").partitions()).hasSize(1);
    }

    @Test
    void afterFirstContactItWaitsForTheClusterToReturn() {
        connect();
        stage.loop.advance(100);
        List.of(1, 2, 3).forEach(stage::kill);
        stage.loop.schedule(20_000, () -> stage.start(2));

        assertThat(lookUp("orders").name()).isEqualTo("orders");
        assertThat(stage.loop.nowMillis()).isBetween(20_100L, 20_500L);
        assertThat(stage.troubles).hasSize(2).allMatch(trouble -> trouble.reason() == Reason.UNREACHABLE);
    }

    @Test
    void aSilentNodeIsLeftForALearnedOne() {
        connect();
        lookUp("orders");
        stage.silence(3);
        stage.cluster.elect(orders, 2);

        stage.loop.runUntil("the client hears of the new leader", 2300, () -> leader().equals(Stage.addressOf(2)));
    }

    @Test
    void theClientsOwnPauseIsNotBlamedOnTheNode() {
        connect();
        lookUp("orders");

        stage.loop.freeze(60_000);
        stage.loop.advance(500);

        assertThat(session.watchedNode()).contains(Stage.addressOf(3));
    }

    @Test
    void metadataNeverGoesBack() {
        connect();
        Metadata old = stage.cluster.metadata(List.of("orders"));
        stage.cluster.nodes.get(1).staleView = old;
        stage.cluster.nodes.get(2).staleView = old;
        stage.cluster.elect(orders, 2);
        lookUp("orders");

        stage.kill(3);
        stage.loop.advance(1000);

        assertThat(session.watchedNode()).isPresent();
        assertThat(leader()).isEqualTo(Stage.addressOf(2));
    }

    @Test
    void evenAnIdleClientLooksBeyondANodeThatHasNoController() {
        stage.cluster.nodes.get(3).staleView = stage.cluster.metadata(List.of("orders")).toBuilder()
                .clearControllerId()
                .build();
        stage.cluster.elect(orders, 2);
        connect();
        lookUp("orders");

        stage.loop.runUntil("the client hears of the new leader", 500, () -> leader().equals(Stage.addressOf(2)));
    }

    @Test
    void anotherClusterAtTheSameAddressesIsNotBelieved() {
        connect();
        lookUp("orders");
        stage.cluster.id = "second";
        stage.cluster.create("other", 1);

        assertThat(lookUpFailure("other", 0).reason()).isEqualTo(Reason.WRONG_CLUSTER);
    }

    @Test
    void aMissingTopicOrPartitionFailsSoonAndIsFoundOnceItExists() {
        connect();

        assertThat(lookUpFailure("a/b", 0).reason()).isEqualTo(Reason.INVALID_TOPIC_NAME);
        assertThat(lookUpFailure("orders", 1)).hasMessage("Topic 'orders' has no partition 1. Use one from 0 to 0.");
        assertThat(lookUpFailure("later", 0).reason()).isEqualTo(Reason.UNKNOWN_TOPIC);
        assertThat(stage.loop.nowMillis()).isLessThan(1500);

        stage.loop.schedule(100, () -> stage.cluster.create("later", 2));
        assertThat(lookUp("later").partitions()).hasSize(2);
    }

    @Test
    void theDiagnosisNamesTheReplicasThatAreDown() {
        connect();
        lookUp("orders");

        stage.kill(1);
        stage.kill(2);
        stage.cluster.markedDown.addAll(List.of(2, 1));
        stage.cluster.hasQuorum = false;
        stage.cluster.publish();
        stage.loop.advance(10);
        assertThat(session.diagnosis().ofWrite(ORDERS, null).message())
                .startsWith("orders-0 has no leader, and there is no quorum to elect one: replicas 1 and 2 are down.");

        stage.cluster.elect(orders, 3);
        stage.loop.advance(10);
        assertThat(session.diagnosis().ofWrite(ORDERS, null).message())
                .contains("not enough replicas", "replicas 1 and 2 are down");

        stage.cluster.hasQuorum = true;
        stage.cluster.markedDown.remove(2);
        stage.cluster.elect(orders, null);
        stage.loop.advance(10);
        assertThat(session.diagnosis().ofRead(ORDERS, null).message())
                .isEqualTo("orders-0 has no leader: replica 1 is down. Start that node.");
    }

    private void connect(String... settings) {
        session = stage.connect(Stage.settings(ClientSettings.CATALOG, settings));
    }

    private Address leader() {
        return session.view().leaderOf(ORDERS).orElseThrow();
    }

    private TopicView lookUp(String topic) {
        return stage.await(reply -> session.lookUp(topic, 0, false, 30_000, reply));
    }

    private KeelsonException lookUpFailure(String topic, int partition) {
        return stage.<TopicView>failureOf(reply -> session.lookUp(topic, partition, false, 10_000, reply));
    }
}
