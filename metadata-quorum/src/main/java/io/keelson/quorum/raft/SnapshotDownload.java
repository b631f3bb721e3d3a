package io.keelson.quorum.raft;

import com.google.protobuf.ByteString;
import io.keelson.proto.peer.v1.RaftSnapshot;
import io.keelson.proto.peer.v1.RaftSnapshotAck;
import io.keelson.proto.peer.v1.RaftSnapshotChunk;
import io.keelson.proto.peer.v1.RaftSnapshotHeader;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Gathers a snapshot's chunks in memory, so that nothing is installed until all of it has been verified. */
final class SnapshotDownload {
    private static final Logger LOG = LoggerFactory.getLogger(SnapshotDownload.class);

    private RaftSnapshotHeader header = RaftSnapshotHeader.getDefaultInstance();
    private ByteString received = ByteString.EMPTY;

    /** Takes the chunk if it is the next, and returns the snapshot once it is whole. */
    Optional<RaftSnapshot> add(RaftSnapshotChunk chunk) {
        if (chunk.getHeader().getIndex() > header.getIndex()) {
            header = chunk.getHeader();
            received = ByteString.EMPTY;
        }
        if (!chunk.getHeader().equals(header) || chunk.getOffset() != received.size()) {
            return Optional.empty();
        }
        received = received.concat(chunk.getData());
        if (received.size() < header.getSizeBytes()) {
            return Optional.empty();
        }
        RaftSnapshot whole =
                RaftSnapshot.newBuilder().setHeader(header).setData(received).build();
        received = ByteString.EMPTY;
        if (!Snapshots.isIntact(whole)) {
            LOG.warn("The metadata snapshot at index {} arrived damaged. Fetching it again.", header.getIndex());
            return Optional.empty();
        }
        return Optional.of(whole);
    }

    RaftSnapshotAck.Builder progress() {
        return RaftSnapshotAck.newBuilder().setSnapshotIndex(header.getIndex()).setReceivedBytes(received.size());
    }
}
