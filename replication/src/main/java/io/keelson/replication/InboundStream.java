package io.keelson.replication;

import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.FollowerFrame;
import io.keelson.proto.peer.v1.FollowerMessage;
import io.keelson.proto.peer.v1.LeaderFrame;
import io.keelson.proto.peer.v1.LeaderMessage;
import io.keelson.proto.peer.v1.ReplicationHello;
import io.keelson.wire.Closure;
import io.keelson.wire.Link;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The followers' end of one leader's stream. It belongs to one data loop, and hands each message to the loop that owns
 * its partition. It stops reading while those loops' disks are behind, and goes on sending heartbeats.
 */
final class InboundStream implements Link.Listener<LeaderFrame> {
    private static final int MAX_UNFINISHED_DELIVERIES = 4;

    private final Replicas home;
    private final Loop loop;
    private final Link<FollowerFrame> link;
    private final Function<PartitionId, Replicas> owners;
    private final Map<Replicas, Upstream> upstreams = new LinkedHashMap<>();
    private @Nullable ReplicationHello hello;
    private Alarm heartbeat = Alarm.NONE;
    private long echoMillis;
    private int unfinishedDeliveries;

    InboundStream(Replicas home, Link<FollowerFrame> link, Function<PartitionId, Replicas> owners) {
        this.home = home;
        this.loop = home.loop();
        this.link = link;
        this.owners = owners;
    }

    @Override
    public void onMessage(LeaderFrame frame) {
        echoMillis = frame.getSentAtMillis();
        if (hello == null) {
            greet(frame.getHello());
            return;
        }
        int leaderId = hello.getLeaderId();
        Map<Replicas, List<LeaderMessage>> byOwner = new LinkedHashMap<>();
        for (LeaderMessage message : frame.getMessagesList()) {
            Replicas owner = owners.apply(PartitionId.from(message.getRound().getPartition()));
            byOwner.computeIfAbsent(owner, any -> new ArrayList<>()).add(message);
        }
        byOwner.forEach((owner, messages) -> deliver(owner, upstreamOf(owner, leaderId), messages));
    }

    @Override
    public void onClosed(Closure closure) {
        heartbeat.cancel();
        upstreams.forEach((owner, upstream) -> owner.loop().execute(() -> owner.onUpstreamClosed(upstream)));
    }

    private void greet(ReplicationHello first) {
        Optional<String> objection = home.objectionTo(first);
        if (objection.isPresent()) {
            link.abort(objection.get());
            return;
        }
        hello = first;
        send(List.of());
        heartbeat = loop.repeat(Connection.HEARTBEAT_MILLIS, () -> {
            if (link.isReady()) {
                send(List.of());
            }
        });
    }

    private Upstream upstreamOf(Replicas owner, int leaderId) {
        return upstreams.computeIfAbsent(
                owner, any -> new Upstream(owner.loop(), leaderId, replies -> loop.execute(() -> send(replies))));
    }

    private void deliver(Replicas owner, Upstream upstream, List<LeaderMessage> messages) {
        if (++unfinishedDeliveries >= MAX_UNFINISHED_DELIVERIES) {
            link.pause();
        }
        owner.loop().execute(() -> owner.receive(upstream, messages, () -> loop.execute(this::onDelivered)));
    }

    private void onDelivered() {
        if (--unfinishedDeliveries < MAX_UNFINISHED_DELIVERIES) {
            link.resume();
        }
    }

    /** Replies need no bound of their own: each answers a message, and the leader's windows bound those. */
    private void send(List<FollowerMessage> replies) {
        link.send(FollowerFrame.newBuilder()
                .setEchoMillis(echoMillis)
                .addAllMessages(replies)
                .build());
    }
}
