package io.keelson.replication;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.MetricRegistry;
import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.model.Answer;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.FollowerFrame;
import io.keelson.proto.peer.v1.LeaderFrame;
import io.keelson.proto.peer.v1.LeaderMessage;
import io.keelson.proto.peer.v1.ReplicationHello;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.replication.log.LogFault;
import io.keelson.replication.log.ReplicaLog;
import io.keelson.settings.Settings;
import io.keelson.wire.Dialer;
import io.keelson.wire.Endpoint;
import io.keelson.wire.Route;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * All the replicas that one data loop owns, and their streams to other nodes. Call it on that loop.
 *
 * <p>Only replicas with unfinished business are ticked, so an idle partition costs nothing but its turn in the reviews
 * of retention and compaction.
 */
public final class Replicas {
    private static final long TICK_MILLIS = 50;

    private final Loop loop;
    private final ReplicaHost host;
    private final ReplicationSettings settings;
    private final ReplicationMetrics metrics;
    private final Peers peers;
    private final Petitions petitions;
    private final Probes probes = new Probes();
    private final Map<PartitionId, Replica> replicas = new LinkedHashMap<>();
    private final Set<Replica> busy = new LinkedHashSet<>();
    private List<Alarm> timers = List.of();
    private volatile long oldestTransactionMillis;

    public Replicas(
            Loop loop, Dialer dialer, ReplicaHost host, Settings node, MoveThrottle throttle, MetricRegistry registry) {
        this.loop = loop;
        this.host = host;
        this.settings = ReplicationSettings.from(node);
        this.metrics = ReplicationMetrics.in(registry);
        this.peers = new Peers(loop, dialer, settings, throttle, metrics);
        this.petitions = new Petitions(host);
    }

    /** Takes other nodes' streams on any of a node's data loops, and routes each partition's messages to its owner. */
    public static Endpoint<LeaderFrame, FollowerFrame> endpoint(
            List<Replicas> all, Function<PartitionId, Replicas> owners) {
        List<Loop> loops = all.stream().map(Replicas::loop).toList();
        return new Endpoint<>(
                Route.REPLICATE, loops, (loop, link) -> new InboundStream(all.get(loops.indexOf(loop)), link, owners));
    }

    public void start() {
        timers = List.of(
                loop.repeat(TICK_MILLIS, this::tick),
                loop.repeat(settings.retentionCheckMillis(), () -> review(Steward::reviewRetention)),
                loop.repeat(settings.compactionCheckMillis(), () -> review(Steward::reviewCompaction)));
    }

    /**
     * Applies one step of the metadata: who is up, and the assignments that are new or changed. A new replica does
     * nothing until it has a log.
     */
    public void update(Membership membership, Map<PartitionId, Assignment> changed) {
        boolean peersChanged = peers.update(membership);
        changed.forEach(this::assign);
        if (peersChanged) {
            replicas.values().forEach(Replica::takeRole);
        }
    }

    /** The controller will not replace this node's leaders for silence before this time, on the loop's clock. */
    public void renewLease(long untilMillis) {
        peers.renewLease(untilMillis);
    }

    /** Gives an assigned replica its log. */
    public void attach(PartitionId partition, ReplicaLog log) {
        requireNonNull(replicas.get(partition)).attach(log);
    }

    /** An assigned replica's log could not be opened. */
    public void fail(PartitionId partition, LogFault fault) {
        requireNonNull(replicas.get(partition)).onFault(fault);
    }

    /** Lets go of a replica and its log. */
    public void remove(PartitionId partition) {
        Replica replica = requireNonNull(replicas.remove(partition));
        replica.close();
        busy.remove(replica);
        probes.forgetThrough(partition, replica.leaderEpoch());
        petitions.forget(partition);
    }

    /** The partition's leader, if it is here. One that is kept refuses writes once its epoch is over. */
    public Answer<Leader> leaderOf(PartitionId partition) {
        Replica replica = replicas.get(partition);
        return replica != null
                ? replica.asLeader()
                : Answer.refused(
                        Refusal.of(ErrorCode.NOT_LEADER, "This node has no replica of partition %s.", partition));
    }

    /** The age of the oldest transaction that is open in a partition led here, or 0. Any thread may call this. */
    public long oldestTransactionMillis() {
        return oldestTransactionMillis;
    }

    public void close() {
        timers.forEach(Alarm::cancel);
        List.copyOf(replicas.keySet()).forEach(this::remove);
        peers.close();
    }

    Loop loop() {
        return loop;
    }

    Optional<String> objectionTo(ReplicationHello hello) {
        return peers.objectionTo(hello);
    }

    void receive(Upstream upstream, List<LeaderMessage> messages, Runnable readyForMore) {
        for (LeaderMessage message : messages) {
            PartitionId partition = PartitionId.from(message.getRound().getPartition());
            Replica replica = replicas.get(partition);
            if (message.hasProbe()) {
                probes.hold(partition, new Probes.Held(upstream, message.getRound(), message.getProbe()));
                if (replica != null) {
                    replica.takeRole();
                }
            } else if (replica != null && message.hasAppend()) {
                replica.onAppend(message.getRound(), message.getAppend());
            }
        }
        host.whenDiskHasRoom(readyForMore);
    }

    void onUpstreamClosed(Upstream upstream) {
        probes.forgetAllFrom(upstream);
    }

    private void assign(PartitionId partition, Assignment assignment) {
        Replica replica = replicas.computeIfAbsent(
                partition, id -> new Replica(id, assignment, peers, probes, settings, metrics, busy::add));
        boolean wasInSync = replica.isInSync();
        replica.assign(assignment);
        if (replica.isInSync() && !wasInSync) {
            host.onInSync(partition);
        }
    }

    private void review(Consumer<Steward> review) {
        replicas.values().forEach(replica -> replica.withSteward(review));
    }

    private void tick() {
        peers.tick();
        long nowMillis = loop.nowMillis();
        long oldestMillis = 0;
        for (Replica replica : List.copyOf(busy)) {
            oldestMillis = Math.max(oldestMillis, replica.oldestTransactionMillis());
            boolean hasWork = replica.tick(host);
            if (!petitions.review(replica, nowMillis) && !hasWork) {
                busy.remove(replica);
            }
        }
        oldestTransactionMillis = oldestMillis;
        petitions.send();
    }
}
