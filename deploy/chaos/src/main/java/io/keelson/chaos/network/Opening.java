package io.keelson.chaos.network;

import com.google.protobuf.InvalidProtocolBufferException;
import io.keelson.proto.peer.v1.ControlHello;
import io.keelson.proto.peer.v1.ControlMessage;
import io.keelson.proto.peer.v1.LeaderFrame;
import io.keelson.proto.peer.v1.ReplicationHello;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.nio.ByteBuffer;

/**
 * The start of a connection between nodes, read as far as the hello that names the dialler. All nodes dial one address,
 * from one host, so nothing else tells them apart.
 *
 * @param held the frames from the first byte of the hello on, which have been read and not passed on
 */
@SuppressWarnings("ArrayRecordComponent")
record Opening(int diallerId, byte[] held) {
    private static final int PREFACE_BYTES = 24;
    private static final int FRAME_HEADER_BYTES = 9;
    private static final int FRAME_TYPE_AT = 3;
    private static final byte DATA_FRAME = 0;
    private static final int MESSAGE_HEADER_BYTES = 5;
    private static final int MAX_HELD_BYTES = 1 << 20;

    /** Passes on HTTP/2's own handshake, since gRPC sends no message before that has been answered. */
    static Opening read(InputStream fromDialler, OutputStream toNode) throws IOException {
        DataInputStream in = new DataInputStream(fromDialler);
        toNode.write(next(in, PREFACE_BYTES));
        ByteArrayOutputStream held = new ByteArrayOutputStream();
        ByteArrayOutputStream data = new ByteArrayOutputStream();
        while (held.size() < MAX_HELD_BYTES) {
            byte[] header = next(in, FRAME_HEADER_BYTES);
            byte[] payload = next(in, ByteBuffer.wrap(header).getInt() >>> 8);
            if (header[FRAME_TYPE_AT] == DATA_FRAME) {
                data.write(payload);
            }
            OutputStream out = data.size() == 0 ? toNode : held;
            out.write(header);
            out.write(payload);
            ByteBuffer message = ByteBuffer.wrap(data.toByteArray());
            if (message.limit() >= MESSAGE_HEADER_BYTES
                    && message.limit() - MESSAGE_HEADER_BYTES >= message.getInt(1)) {
                return new Opening(
                        senderOf(message.slice(MESSAGE_HEADER_BYTES, message.getInt(1))), held.toByteArray());
            }
        }
        throw new ProtocolException("its first message is too long for a hello");
    }

    private static byte[] next(DataInputStream in, int sizeBytes) throws IOException {
        byte[] bytes = new byte[sizeBytes];
        in.readFully(bytes);
        return bytes;
    }

    /** Either hello parses as the other with its fields unknown, so each is told by a string that it always has. */
    private static int senderOf(ByteBuffer message) throws ProtocolException {
        try {
            ControlHello control = ControlMessage.parseFrom(message.duplicate()).getHello();
            if (!control.getPeerAddress().isEmpty()) {
                return control.getNodeId();
            }
            ReplicationHello replication = LeaderFrame.parseFrom(message).getHello();
            if (!replication.getClusterId().isEmpty()) {
                return replication.getLeaderId();
            }
        } catch (InvalidProtocolBufferException neither) {
            // Refused below, like any other message.
        }
        throw new ProtocolException("its first message is not a hello");
    }
}
