package io.keelson.replication;

import static java.util.Objects.requireNonNull;

import io.keelson.loop.AwakeClock;
import io.keelson.loop.Loop;
import io.keelson.loop.WaryClock;
import io.keelson.proto.peer.v1.ReplicationHello;
import io.keelson.wire.Dialer;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A loop's contact with the rest of the cluster: a stream to each storage node that is up, and the controller's lease.
 */
final class Peers {
    private final Loop loop;
    private final Dialer dialer;
    private final AwakeClock clock;
    private final WaryClock wallClock;
    private final ReplicationSettings settings;
    private final MoveThrottle throttle;
    private final ReplicationMetrics metrics;
    private final SortedMap<Integer, OutboundStream> streams = new TreeMap<>();
    private @Nullable Membership membership;
    private long leaseUntilMillis;

    Peers(Loop loop, Dialer dialer, ReplicationSettings settings, MoveThrottle throttle, ReplicationMetrics metrics) {
        this.loop = loop;
        this.dialer = dialer;
        this.clock = new AwakeClock(loop);
        this.wallClock = new WaryClock(loop);
        this.settings = settings;
        this.throttle = throttle;
        this.metrics = metrics;
    }

    /** Gives each run of each peer a stream of its own, and says whether anything changed. */
    boolean update(Membership next) {
        if (next.equals(membership)) {
            return false;
        }
        membership = next;
        for (OutboundStream stream : List.copyOf(streams.values())) {
            if (!next.peers().contains(stream.peer())) {
                streams.remove(stream.peer().nodeId());
                stream.close();
            }
        }
        for (Membership.Peer peer : next.peers()) {
            streams.computeIfAbsent(peer.nodeId(), id -> {
                Connection connection =
                        new Connection(loop, dialer, clock, peer.address(), helloTo(peer), settings.silenceMillis());
                return new OutboundStream(loop, peer, connection, throttle, metrics.bytesOut());
            });
        }
        return true;
    }

    /** Why a leader's stream must be turned away, or empty if it is welcome. */
    Optional<String> objectionTo(ReplicationHello hello) {
        if (membership == null) {
            return Optional.of("this node has not registered yet");
        }
        if (!hello.getClusterId().equals(membership.clusterId())) {
            return Optional.of("this node belongs to another cluster");
        }
        if (hello.getFollowerId() != membership.nodeId() || hello.getFollowerNodeEpoch() != membership.nodeEpoch()) {
            return Optional.of("the stream is meant for another node, or for an earlier run of this one");
        }
        OutboundStream known = streams.get(hello.getLeaderId());
        boolean superseded = known != null && known.peer().nodeEpoch() > hello.getLeaderNodeEpoch();
        return superseded ? Optional.of("a later run of the sender has registered") : Optional.empty();
    }

    Membership membership() {
        return requireNonNull(membership, "replicas are assigned only to a registered node");
    }

    @Nullable
    OutboundStream streamTo(int nodeId) {
        return streams.get(nodeId);
    }

    void renewLease(long untilMillis) {
        leaseUntilMillis = untilMillis;
    }

    /** Whether the controller has confirmed this node lately enough that it cannot have been fenced for silence. */
    boolean hasLease() {
        return loop.nowMillis() < leaseUntilMillis;
    }

    /** The clock by which others are judged, which leaves out this node's own pauses. */
    long awakeMillis() {
        return clock.nowMillis();
    }

    /** The time that retention will count from, so a clock that has just been set back is not believed. */
    long appendTimeMillis() {
        return wallClock.latestMillis();
    }

    void tick() {
        clock.nowMillis();
        streams.values().forEach(OutboundStream::tick);
    }

    void close() {
        streams.values().forEach(OutboundStream::close);
        streams.clear();
    }

    private ReplicationHello helloTo(Membership.Peer peer) {
        return ReplicationHello.newBuilder()
                .setClusterId(membership().clusterId())
                .setLeaderId(membership().nodeId())
                .setLeaderNodeEpoch(membership().nodeEpoch())
                .setFollowerId(peer.nodeId())
                .setFollowerNodeEpoch(peer.nodeEpoch())
                .build();
    }
}
