package io.keelson.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.client.Position;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * How much of one partition of its topic a copy holds.
 *
 * @param isBeforeMarker whether the copy wrote the record before it, so that this offset holds its transaction's
 *     marker, or else something that was aborted
 */
record Checkpoint(Position position, boolean isBeforeMarker) {
    private static final int FIXED_BYTES = Long.BYTES + Integer.BYTES + 1;

    static Checkpoint decode(byte[] bytes) {
        ByteBuffer buffer = ByteBuffer.wrap(bytes);
        long offset = buffer.getLong();
        int epoch = buffer.getInt();
        boolean isBeforeMarker = buffer.get() != 0;
        String topicId = UTF_8.decode(buffer).toString();
        return new Checkpoint(
                new Position(offset, epoch < 0 ? OptionalInt.empty() : OptionalInt.of(epoch), Optional.of(topicId)),
                isBeforeMarker);
    }

    byte[] encode() {
        byte[] topicId = topicId().getBytes(UTF_8);
        return ByteBuffer.allocate(FIXED_BYTES + topicId.length)
                .putLong(offset())
                .putInt(position.leaderEpoch().orElse(-1))
                .put((byte) (isBeforeMarker ? 1 : 0))
                .put(topicId)
                .array();
    }

    long offset() {
        return position.offset();
    }

    String topicId() {
        return position.topicId().orElseThrow();
    }
}
