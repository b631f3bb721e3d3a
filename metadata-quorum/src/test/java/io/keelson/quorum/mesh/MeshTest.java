package io.keelson.quorum.mesh;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.codahale.metrics.MetricRegistry;
import io.keelson.loop.ManualLoop;
import io.keelson.model.Address;
import io.keelson.model.CannotRunException;
import io.keelson.proto.peer.v1.ControlHello;
import io.keelson.proto.peer.v1.ControlMessage;
import io.keelson.proto.peer.v1.ControllerActive;
import io.keelson.proto.peer.v1.NodeIdentity;
import io.keelson.proto.peer.v1.RegisterNode;
import io.keelson.proto.v1.Id;
import io.keelson.settings.VoterAddress;
import io.keelson.wire.Call;
import io.keelson.wire.Closure;
import io.keelson.wire.Dialer;
import io.keelson.wire.Link;
import io.keelson.wire.MemoryNetwork;
import io.keelson.wire.Route;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MeshTest {
    private static final List<VoterAddress> VOTERS = IntStream.rangeClosed(1, 3)
            .mapToObj(id -> new VoterAddress(id, address(id)))
            .toList();
    private static final ControlMessage NOTE = ControlMessage.newBuilder()
            .setControllerActive(ControllerActive.getDefaultInstance())
            .build();

    private final ManualLoop loop = new ManualLoop();
    private final MemoryNetwork network = new MemoryNetwork(loop);
    private long incarnations;
    private final Node one = new Node(1, address(1), "ours");
    private final Node two = new Node(2, address(2), "ours");

    @BeforeEach
    void connect() {
        loop.advance(1500);
    }

    @Test
    void carriesMessagesToPeersAndThroughTheLoopToItself() {
        two.mesh.send(1, NOTE);
        one.mesh.send(1, NOTE);
        assertThat(one.senders).isEmpty();

        loop.advance(2);

        assertThat(one.senders).containsExactly(1, 2);
    }

    @Test
    void deadProcessIsKnownAtOnceAndSoIsItsReturn() {
        two.kill();
        loop.advance(5);
        assertThat(one.mesh.reachability(2)).isEqualTo(Reachability.REFUSED);
        loop.advance(60_000);

        Node again = new Node(2, address(2), "ours");
        loop.advance(5);

        assertThat(one.mesh.reachability(2)).isEqualTo(Reachability.UP);
        assertThat(again.mesh.reachability(1)).isEqualTo(Reachability.UP);
    }

    @Test
    void nodeThatHasLeftTheMeshCountsAsDeadWhileItsPortIsStillOpen() {
        two.mesh.close();

        loop.advance(10);

        assertThat(one.mesh.reachability(2)).isEqualTo(Reachability.REFUSED);
    }

    @Test
    void ownPauseIsNotBlamedOnPeers() {
        loop.freeze(10_000);
        loop.settle();

        assertThat(one.mesh.reachability(2)).isEqualTo(Reachability.UP);
    }

    @Test
    void linkThatThePeersPingsShowToBeStuckIsDialledAgain() {
        network.silence(address(1), address(2));
        int dialsBefore = one.dialsTo(2);

        loop.advance(3000);

        assertThat(two.mesh.reachability(1)).isEqualTo(Reachability.SILENT);
        assertThat(one.dialsTo(2)).isEqualTo(dialsBefore + 1);
    }

    @Test
    void congestedLinkDropsMessagesUntilItHasDrained() {
        ControlMessage megabyte = ControlMessage.newBuilder()
                .setRegister(RegisterNode.newBuilder()
                        .setNode(NodeIdentity.newBuilder().setRack("x".repeat(1 << 20))))
                .build();
        network.silence(address(1), address(2));

        long sent =
                IntStream.range(0, 100).filter(i -> one.mesh.send(2, megabyte)).count();
        network.heal();
        loop.advance(2);

        assertThat(sent).isBetween(8L, 16L);
        assertThat(two.senders).hasSize((int) sent);
        assertThat(one.mesh.send(2, megabyte)).isTrue();
    }

    @Test
    void nodeThatMovesIsFollowedToItsNewAddress() {
        Node four = new Node(4, address(4), "");
        loop.advance(100);
        four.kill();
        Node moved = new Node(4, address(40), "");
        loop.advance(3000);

        one.mesh.send(4, NOTE);
        loop.advance(2);

        assertThat(moved.senders).containsExactly(1);
    }

    @Test
    void nodeOfAnotherClusterHalts() {
        new Node(3, address(3), "theirs");

        assertThatThrownBy(() -> loop.advance(2500))
                .isInstanceOf(CannotRunException.class)
                .hasMessageContainingAll("'theirs'", "'ours'", "data.dir");
        assertThat(one.mesh.reachability(3)).isNotEqualTo(Reachability.UP);
    }

    @Test
    void blankNodeIsShutOutOnceItTurnsOutToBeInAnotherCluster() {
        Node four = new Node(4, address(4), "");
        loop.advance(100);

        four.mesh.joinCluster("theirs");
        four.mesh.send(1, NOTE);
        loop.advance(100);

        assertThat(one.senders).isEmpty();
    }

    @Test
    void secondProcessWithALiveNodeIdHalts() {
        new Node(3, address(3), "ours");
        loop.advance(100);
        new Node(2, address(20), "");

        assertThatThrownBy(() -> loop.advance(2500))
                .isInstanceOf(CannotRunException.class)
                .hasMessageContainingAll("duplicate node.id", "n2:1");
        assertThat(one.mesh.reachability(2)).isEqualTo(Reachability.UP);
    }

    @Test
    void newerProtocolIsTurnedAway() {
        List<Closure> closures = new ArrayList<>();
        ControlMessage hello = ControlMessage.newBuilder()
                .setHello(ControlHello.newBuilder().setProtocolVersion(2).setNodeId(9))
                .build();

        new Call<ControlMessage>(reply -> {}, closures::add)
                .start(loop, network.dialer(address(9)), address(1), Route.CONTROL, hello, 100);
        loop.advance(10);

        assertThat(closures)
                .singleElement()
                .extracting(Closure::description)
                .asString()
                .contains("control protocol 2");
    }

    private static Address address(int host) {
        return new Address("n" + host, 1);
    }

    private final class Node implements Mesh.Listener, Dialer {
        final List<Integer> senders = new ArrayList<>();
        final List<Address> dialled = new ArrayList<>();
        final Address self;
        final Mesh mesh;

        Node(int id, Address self, String clusterId) {
            this.self = self;
            NodeIdentity identity = NodeIdentity.newBuilder()
                    .setId(id)
                    .setPeerAddress(self.toString())
                    .setIncarnationId(Id.newBuilder().setLow(++incarnations))
                    .build();
            mesh = new Mesh(identity, Optional.of(clusterId), VOTERS, loop, this, new MetricRegistry(), this);
            network.listen(self, List.of(mesh.endpoint()));
            mesh.start();
        }

        void kill() {
            network.kill(self);
            mesh.close();
        }

        int dialsTo(int host) {
            return Collections.frequency(dialled, address(host));
        }

        @Override
        public <Q, R> Link<Q> dial(Address address, Route<Q, R> route, Link.Listener<R> listener) {
            dialled.add(address);
            return network.dialer(self).dial(address, route, listener);
        }

        @Override
        public void onMessage(int fromNodeId, ControlMessage message) {
            senders.add(fromNodeId);
        }

        @Override
        public void onConnected(int nodeId) {}

        @Override
        public void onReachability(int nodeId, Reachability reachability) {}
    }
}
