package io.keelson.chaos.network;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import io.keelson.proto.peer.v1.ControlHello;
import io.keelson.proto.peer.v1.ControlMessage;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderFrame;
import io.keelson.proto.peer.v1.ReplicationHello;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.ProtocolException;
import java.nio.ByteBuffer;
import java.util.Optional;

/**
 * The start of a connection between nodes, read as far as the message that names the dialler. All nodes dial one
 * address, from one host, so nothing else tells them apart.
 *
 * @param held the frames from the first byte of that message on, which have been read and not passed on
 */
@SuppressWarnings("ArrayRecordComponent")
record Opening(int diallerId, byte[] held) {
    private static final int PREFACE_BYTES = 24;
    private static final int FRAME_HEADER_BYTES = 9;
    private static final int FRAME_TYPE_AT = 3;
    private static final byte DATA_FRAME = 0;
    private static final int MESSAGE_HEADER_BYTES = 5;
    private static final int MAX_HELD_BYTES = 3 << 20;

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
        throw new ProtocolException("its first message is too long");
    }

    private static byte[] next(DataInputStream in, int sizeBytes) throws IOException {
        byte[] bytes = new byte[sizeBytes];
        in.readFully(bytes);
        return bytes;
    }

    /** One kind of message may parse as another with its fields unknown, so each is told by one that it always has. */
    private static int senderOf(ByteBuffer message) throws ProtocolException {
        return parse(ControlMessage.parser(), message)
                .map(ControlMessage::getHello)
                .filter(hello -> !hello.getPeerAddress().isEmpty())
                .map(ControlHello::getNodeId)
                .or(() -> parse(LeaderCall.parser(), message)
                        .filter(LeaderCall::hasSenderId)
                        .map(LeaderCall::getSenderId))
                .or(() -> parse(LeaderFrame.parser(), message)
                        .map(LeaderFrame::getHello)
                        .filter(hello -> !hello.getClusterId().isEmpty())
                        .map(ReplicationHello::getLeaderId))
                .orElseThrow(() -> new ProtocolException("its first message names no sender"));
    }

    private static <M> Optional<M> parse(Parser<M> parser, ByteBuffer message) {
        try {
            return Optional.of(parser.parseFrom(message.duplicate()));
        } catch (InvalidProtocolBufferException anotherKind) {
            return Optional.empty();
        }
    }
}
