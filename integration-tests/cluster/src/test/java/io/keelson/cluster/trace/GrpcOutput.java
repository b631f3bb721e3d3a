package io.keelson.cluster.trace;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Reassembles gRPC messages from all that is written to one plain-text HTTP/2 socket. */
final class GrpcOutput {
    private static final ByteString PREFACE = ByteString.copyFromUtf8("PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n");
    private static final int FRAME_HEADER_BYTES = 9;
    private static final int MESSAGE_HEADER_BYTES = 5;
    private static final int DATA_FRAME = 0;

    private final Map<Integer, ByteString> unfinishedByStream = new HashMap<>();
    private ByteString unframed = ByteString.EMPTY;

    /** Returns the messages that these bytes complete. */
    List<ByteString> add(ByteString written) {
        List<ByteString> messages = new ArrayList<>();
        unframed = unframed.concat(written);
        if (unframed.startsWith(PREFACE)) {
            unframed = unframed.substring(PREFACE.size());
        }
        while (unframed.size() >= FRAME_HEADER_BYTES) {
            int end = FRAME_HEADER_BYTES + (intAt(unframed, 0) >>> 8);
            if (unframed.size() < end) {
                break;
            }
            if (unframed.byteAt(3) == DATA_FRAME) {
                addData(intAt(unframed, 5), unframed.substring(FRAME_HEADER_BYTES, end), messages);
            }
            unframed = unframed.substring(end);
        }
        return messages;
    }

    private void addData(int stream, ByteString data, List<ByteString> messages) {
        ByteString left =
                unfinishedByStream.getOrDefault(stream, ByteString.EMPTY).concat(data);
        while (left.size() >= MESSAGE_HEADER_BYTES && left.size() - MESSAGE_HEADER_BYTES >= intAt(left, 1)) {
            int end = MESSAGE_HEADER_BYTES + intAt(left, 1);
            messages.add(left.substring(MESSAGE_HEADER_BYTES, end));
            left = left.substring(end);
        }
        unfinishedByStream.put(stream, left);
    }

    private static int intAt(ByteString bytes, int index) {
        return bytes.substring(index, index + Integer.BYTES)
                .asReadOnlyByteBuffer()
                .getInt();
    }
}
