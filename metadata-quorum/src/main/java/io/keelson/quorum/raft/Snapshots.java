package io.keelson.quorum.raft;

import com.google.protobuf.ByteString;
import io.keelson.proto.peer.v1.RaftSnapshot;
import io.keelson.proto.peer.v1.RaftSnapshotHeader;
import java.util.zip.CRC32C;

/** Makes and verifies checksummed snapshots. */
public final class Snapshots {
    private Snapshots() {}

    static RaftSnapshot of(long index, long term, Voters voters, ByteString data) {
        return RaftSnapshot.newBuilder()
                .setHeader(RaftSnapshotHeader.newBuilder()
                        .setIndex(index)
                        .setTerm(term)
                        .setVoters(voters.toProto())
                        .setSizeBytes(data.size())
                        .setChecksum(checksum(data)))
                .setData(data)
                .build();
    }

    /** Whether the data is what the header describes. */
    public static boolean isIntact(RaftSnapshot snapshot) {
        RaftSnapshotHeader header = snapshot.getHeader();
        return snapshot.getData().size() == header.getSizeBytes()
                && checksum(snapshot.getData()) == header.getChecksum();
    }

    private static int checksum(ByteString data) {
        CRC32C crc = new CRC32C();
        data.asReadOnlyByteBufferList().forEach(crc::update);
        return (int) crc.getValue();
    }
}
