package io.keelson.quorum.raft;

import io.keelson.proto.peer.v1.RaftSnapshot;
import io.keelson.proto.peer.v1.RaftSnapshotAck;
import io.keelson.proto.peer.v1.RaftSnapshotChunk;
import java.util.Optional;

/** Sends one snapshot to one member. One chunk is in flight at a time, and only in answer to the member. */
final class SnapshotUpload {
    private static final int CHUNK_BYTES = 256 << 10;
    private static final long NEVER = -1;

    private final RaftSnapshot snapshot;
    private int offset;
    private long chunkRound = NEVER;

    SnapshotUpload(RaftSnapshot snapshot) {
        this.snapshot = snapshot;
    }

    long index() {
        return snapshot.getHeader().getIndex();
    }

    boolean hasBegun() {
        return chunkRound != NEVER;
    }

    RaftSnapshotChunk.Builder heartbeat(long round) {
        return RaftSnapshotChunk.newBuilder()
                .setHeader(snapshot.getHeader())
                .setOffset(offset)
                .setRound(round);
    }

    /** The chunk that the acknowledgement calls for, unless that is still on its way. */
    Optional<RaftSnapshotChunk.Builder> next(RaftSnapshotAck ack, long round) {
        // A member that has seen a later heartbeat, and still wants the same chunk, has lost it.
        boolean isOnItsWay = ack.getReceivedBytes() == offset && ack.getRound() <= chunkRound;
        if (ack.getSnapshotIndex() != index() || isOnItsWay) {
            return Optional.empty();
        }
        offset = ack.getReceivedBytes();
        chunkRound = round;
        int length = Math.min(CHUNK_BYTES, snapshot.getData().size() - offset);
        return Optional.of(heartbeat(round).setData(snapshot.getData().substring(offset, offset + length)));
    }
}
