package io.keelson.replication;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.Meter;
import io.keelson.loop.Deferred;
import io.keelson.loop.Loop;
import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.FollowerMessage;
import io.keelson.proto.peer.v1.LeaderFrame;
import io.keelson.proto.peer.v1.LeaderMessage;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/**
 * Shares one connection among all the partitions that a loop leads for one peer. Nothing is queued here: a partition
 * takes a place in line, and is asked for its bytes only when the link can take them.
 *
 * <p>Partitions that must read from disk wait in a second line, which moves only while the first is empty. Those that
 * the throttle holds back wait in a third, until the next tick.
 */
final class OutboundStream implements Connection.Events {
    private static final int FRAME_BYTES = 1 << 20;
    private static final int MAX_DISK_READS = 4;

    private final Membership.Peer peer;
    private final Connection connection;
    private final Loop loop;
    private final MoveThrottle throttle;
    private final Meter bytesOut;
    private final Deferred flush;
    private final Map<PartitionId, FollowerCursor> cursors = new LinkedHashMap<>();
    private final Set<FollowerCursor> sending = new LinkedHashSet<>();
    private final Set<FollowerCursor> awaitingDisk = new LinkedHashSet<>();
    private final Set<FollowerCursor> reading = new LinkedHashSet<>();
    private final Set<FollowerCursor> throttled = new LinkedHashSet<>();

    OutboundStream(Loop loop, Membership.Peer peer, Connection connection, MoveThrottle throttle, Meter bytesOut) {
        this.loop = loop;
        this.throttle = throttle;
        this.peer = peer;
        this.connection = connection;
        this.bytesOut = bytesOut;
        this.flush = new Deferred(loop, this::flush);
        connection.open(this);
    }

    Membership.Peer peer() {
        return peer;
    }

    Connection connection() {
        return connection;
    }

    void add(PartitionId partition, FollowerCursor cursor) {
        cursors.put(partition, cursor);
        if (connection.isConnected()) {
            cursor.startRound();
        }
    }

    void remove(PartitionId partition) {
        requireNonNull(cursors.remove(partition)).endRound();
    }

    /** The cursor has something to send. */
    void offer(FollowerCursor cursor) {
        sending.add(cursor);
        flush.request();
    }

    /** The cursor has something that can wait for the next frame, or the next tick. */
    void offerLazily(FollowerCursor cursor) {
        sending.add(cursor);
    }

    /** The cursor's next batches are no longer in memory. */
    void awaitDisk(FollowerCursor cursor) {
        awaitingDisk.add(cursor);
    }

    MoveThrottle throttle() {
        return throttle;
    }

    /** Says whether the throttle lets the cursor go on. If not, it is asked again later. */
    boolean passesThrottle(FollowerCursor cursor) {
        boolean passes = throttle.hasRoom(loop.nowMillis());
        if (!passes) {
            throttled.add(cursor);
        }
        return passes;
    }

    /** What the cursor read has been sent, so another may read. */
    void releaseRead(FollowerCursor cursor) {
        reading.remove(cursor);
    }

    /** Takes the cursor out of every line. */
    void withdraw(FollowerCursor cursor) {
        sending.remove(cursor);
        awaitingDisk.remove(cursor);
        throttled.remove(cursor);
        reading.remove(cursor);
    }

    void tick() {
        connection.dropIfSilent();
        sending.addAll(throttled);
        throttled.clear();
        flush();
        if (connection.isWritable() && connection.isHeartbeatDue()) {
            connection.send(LeaderFrame.newBuilder());
        }
    }

    void close() {
        connection.close();
    }

    @Override
    public void onConnected() {
        cursors.values().forEach(FollowerCursor::startRound);
    }

    @Override
    public void onDisconnected() {
        cursors.values().forEach(FollowerCursor::endRound);
    }

    @Override
    public void onWritable() {
        flush.request();
    }

    @Override
    public void onMessage(FollowerMessage message) {
        FollowerCursor cursor = cursors.get(PartitionId.from(message.getRound().getPartition()));
        if (cursor != null) {
            cursor.onMessage(message);
        }
    }

    private void flush() {
        while (connection.isWritable() && !sending.isEmpty()) {
            sendFrame();
        }
        while (sending.isEmpty() && !awaitingDisk.isEmpty() && reading.size() < MAX_DISK_READS) {
            FollowerCursor cursor = takeFirst(awaitingDisk);
            reading.add(cursor);
            cursor.readFromDisk();
        }
    }

    private void sendFrame() {
        LeaderFrame.Builder frame = LeaderFrame.newBuilder();
        int sizeBytes = 0;
        while (sizeBytes < FRAME_BYTES && !sending.isEmpty()) {
            LeaderMessage message = takeFirst(sending).nextMessage();
            if (message != null) {
                frame.addMessages(message);
                sizeBytes += message.getSerializedSize();
            }
        }
        if (sizeBytes > 0) {
            bytesOut.mark(sizeBytes);
            connection.send(frame);
        }
    }

    private static FollowerCursor takeFirst(Set<FollowerCursor> line) {
        Iterator<FollowerCursor> members = line.iterator();
        FollowerCursor first = members.next();
        members.remove();
        return first;
    }
}
