package io.keelson.quorum.mesh;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import io.keelson.loop.Alarm;
import io.keelson.loop.AwakeClock;
import io.keelson.loop.Loop;
import io.keelson.model.Address;
import io.keelson.model.CannotRunException;
import io.keelson.proto.peer.v1.ControlHello;
import io.keelson.proto.peer.v1.ControlMessage;
import io.keelson.proto.peer.v1.NodeIdentity;
import io.keelson.settings.VoterAddress;
import io.keelson.wire.Closure;
import io.keelson.wire.Dialer;
import io.keelson.wire.Endpoint;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A link from this node to every other that it knows of. Messages may be dropped, and whoever sends one repeats it.
 * Runs on the control loop, and never calls its listener from inside {@link #send}.
 */
public final class Mesh {
    private static final Logger LOG = LoggerFactory.getLogger(Mesh.class);
    private static final long PING_MILLIS = 200;
    private static final int MAX_PEERS = 1000;

    /** What the mesh delivers. */
    public interface Listener {
        void onMessage(int fromNodeId, ControlMessage message);

        /** A new link to the node is open. What was sent on the last one may be lost. */
        void onConnected(int nodeId);

        void onReachability(int nodeId, Reachability reachability);
    }

    private final List<VoterAddress> firstVoters;
    private final Loop loop;
    private final Dialer dialer;
    private final Listener listener;
    private final AwakeClock clock;
    private final Counter dropped;
    private final SortedMap<Integer, Peer> peers = new TreeMap<>();
    private List<Integer> voterIds;
    private ControlHello own;
    private Alarm ticker = Alarm.NONE;
    private String lastObjection = "";
    private boolean running;

    /** The cluster id is the one in the data folder, if there is one. */
    public Mesh(
            NodeIdentity self,
            Optional<String> clusterId,
            List<VoterAddress> firstVoters,
            Loop loop,
            Dialer dialer,
            MetricRegistry metrics,
            Listener listener) {
        this.firstVoters = List.copyOf(firstVoters);
        this.voterIds = firstVoters.stream().map(VoterAddress::nodeId).toList();
        this.loop = loop;
        this.dialer = dialer;
        this.listener = listener;
        this.clock = new AwakeClock(loop);
        this.dropped = metrics.counter("mesh.dropped.messages");
        this.own = ControlHello.newBuilder()
                .setProtocolVersion(HelloRules.PROTOCOL_VERSION)
                .setClusterId(clusterId.orElse(""))
                .setNodeId(self.getId())
                .setIncarnationId(self.getIncarnationId())
                .setPeerAddress(self.getPeerAddress())
                .build();
    }

    public Endpoint<ControlMessage, ControlMessage> endpoint() {
        return new Endpoint<>(Route.CONTROL, List.of(loop), (owner, link) -> new Inbound(link));
    }

    public void start() {
        running = true;
        firstVoters.forEach(voter -> peer(voter.nodeId(), voter.address()));
        ticker = loop.repeat(PING_MILLIS, this::tick);
    }

    /** Tells the peers which cluster this node is in, and shuts out those that are in another. */
    public void joinCluster(String clusterId) {
        if (own.getClusterId().equals(clusterId)) {
            return;
        }
        own = own.toBuilder().setClusterId(clusterId).build();
        peers.forEach((id, peer) -> {
            peer.outbound().send(helloTo(id));
            peer.hello()
                    .flatMap(hello -> HelloRules.objection(own, hello, Optional.empty()))
                    .ifPresent(peer::abortInbound);
        });
    }

    /** Makes a registered node a peer. Its own hello, and then the configured voters, know its address better. */
    public void introduce(int nodeId, Address address) {
        peer(nodeId, address)
                .filter(peer ->
                        peer.hello().isEmpty() && !peer.outbound().address().equals(address))
                .filter(peer -> firstVoters.stream().noneMatch(voter -> voter.nodeId() == nodeId))
                .ifPresent(peer -> peer.outbound().moveTo(address));
    }

    /** This node halts if most of the voters turn it away. */
    public void onVoters(List<Integer> nodeIds) {
        voterIds = List.copyOf(nodeIds);
    }

    /** Stops dialling a node that has left the cluster, unless it is still speaking and so has yet to learn of that. */
    public void forget(int nodeId) {
        Peer peer = peers.get(nodeId);
        if (peer != null && peer.reachability() != Reachability.UP) {
            peers.remove(nodeId);
            peer.close();
        }
    }

    /** False if the message has certainly not left this node. */
    public boolean send(int nodeId, ControlMessage message) {
        if (nodeId == own.getNodeId()) {
            loop.execute(() -> {
                if (running) {
                    listener.onMessage(nodeId, message);
                }
            });
            return running;
        }
        Peer peer = peers.get(nodeId);
        boolean sent = peer != null && peer.outbound().send(message);
        if (!sent) {
            dropped.inc();
        }
        return sent;
    }

    /** This node and every peer, in order. */
    public List<Integer> nodeIds() {
        return Stream.concat(Stream.of(own.getNodeId()), peers.keySet().stream())
                .sorted()
                .toList();
    }

    public Reachability reachability(int nodeId) {
        Peer peer = peers.get(nodeId);
        if (peer == null) {
            return nodeId == own.getNodeId() ? Reachability.UP : Reachability.SILENT;
        }
        return peer.reachability();
    }

    /** How long the node has said nothing, without this process's own pauses. */
    public long silentMillis(int nodeId) {
        Peer peer = peers.get(nodeId);
        return peer == null ? 0 : peer.silentMillis();
    }

    /** From now on the peers count this node as dead. */
    public void close() {
        running = false;
        ticker.cancel();
        for (Peer peer : peers.values()) {
            peer.outbound().close();
            peer.abortInbound(HelloRules.STOPPED);
        }
    }

    private Optional<Peer> peer(int nodeId, Address address) {
        if (running && nodeId != own.getNodeId() && !peers.containsKey(nodeId) && peers.size() < MAX_PEERS) {
            OutboundLink link = new OutboundLink(nodeId, address, loop, dialer, new Outbound());
            peers.put(nodeId, new Peer(link, clock));
            link.dial();
        }
        return Optional.ofNullable(peers.get(nodeId));
    }

    private void tick() {
        for (int nodeId : List.copyOf(peers.keySet())) {
            if (running) {
                requireNonNull(peers.get(nodeId)).ping();
                reassess(nodeId);
            }
        }
        List<String> rejections = voterIds.stream()
                .flatMap(voter -> Stream.ofNullable(peers.get(voter)))
                .flatMap(voter -> voter.outbound().lastingRejection().stream())
                .toList();
        if (rejections.size() > voterIds.size() / 2) {
            throw new CannotRunException("Cannot join the cluster: " + rejections.get(0));
        }
    }

    private void reassess(int nodeId) {
        Peer peer = peers.get(nodeId);
        if (running && peer != null && peer.reassess()) {
            listener.onReachability(nodeId, peer.reachability());
        }
    }

    private ControlMessage helloTo(int nodeId) {
        return ControlMessage.newBuilder()
                .setHello(own.toBuilder().setRecipientId(nodeId))
                .build();
    }

    private final class Outbound implements OutboundLink.Owner {
        @Override
        public ControlMessage helloTo(int nodeId) {
            return Mesh.this.helloTo(nodeId);
        }

        @Override
        public void onConnected(int nodeId) {
            listener.onConnected(nodeId);
        }

        @Override
        public void onClosed(int nodeId) {
            reassess(nodeId);
        }
    }

    /** A link that a peer has dialled. It is nobody's until a hello has been accepted on it. */
    private final class Inbound implements Link.Listener<ControlMessage> {
        private final Link<ControlMessage> link;
        private @Nullable Peer peer;
        private int nodeId;

        Inbound(Link<ControlMessage> link) {
            this.link = link;
        }

        @Override
        public void onMessage(ControlMessage message) {
            if (!running) {
                link.abort(HelloRules.STOPPED);
            } else if (message.hasHello() && (peer == null || message.getHello().getNodeId() == nodeId)) {
                onHello(message.getHello());
            } else if (peer == null) {
                link.abort("A control link must begin with a hello.");
            } else {
                peer.onHeard();
                reassess(nodeId);
                if (message.hasPing()) {
                    peer.onPing(message.getPing());
                } else {
                    listener.onMessage(nodeId, message);
                }
            }
        }

        @Override
        public void onClosed(Closure closure) {
            if (peer != null) {
                peer.onInboundClosed(link);
                reassess(nodeId);
            }
        }

        private void onHello(ControlHello hello) {
            Optional<Address> liveAt =
                    Optional.ofNullable(peers.get(hello.getNodeId())).flatMap(Peer::liveAt);
            Optional<String> objection = HelloRules.objection(own, hello, liveAt);
            Optional<Peer> sender = objection.isPresent()
                    ? Optional.empty()
                    : peer(hello.getNodeId(), Address.parse(hello.getPeerAddress()));
            if (sender.isEmpty()) {
                turnAway(objection.orElse(
                        HelloRules.TURNED_AWAY + "a cluster has at most " + MAX_PEERS + " other nodes."));
                return;
            }
            nodeId = hello.getNodeId();
            peer = sender.get();
            peer.onHello(link, hello);
            reassess(nodeId);
        }

        private void turnAway(String reason) {
            if (!reason.equals(lastObjection)) {
                lastObjection = reason;
                LOG.warn("{}", reason);
            }
            link.abort(reason);
            if (peer != null) {
                peer.onInboundClosed(link);
            }
        }
    }
}
