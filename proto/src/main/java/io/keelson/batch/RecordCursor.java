package io.keelson.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.ErrorCode;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Steps through the records of a batch. It checks each record's framing, and copies only the fields asked for. */
public final class RecordCursor {
    private final ByteBuffer buffer;
    private final long baseOffset;
    private final long baseTimestampMillis;
    private final boolean hasOneTimestamp;
    private int recordsLeft;

    private long offset;
    private long timestampMillis;
    private int recordAt;
    private int keyAt;
    private int valueAt;
    private int headersAt;

    RecordCursor(
            ByteBuffer buffer, int recordCount, long baseOffset, long baseTimestampMillis, boolean hasOneTimestamp) {
        this.hasOneTimestamp = hasOneTimestamp;
        this.buffer = buffer;
        this.recordsLeft = recordCount;
        this.baseOffset = baseOffset;
        this.baseTimestampMillis = baseTimestampMillis;
    }

    /**
     * Moves to the next record, or returns false after the last.
     *
     * @throws RefusedException if the record is malformed
     */
    public boolean advance() {
        if (recordsLeft <= 0) {
            if (buffer.hasRemaining()) {
                throw malformed("bytes follow the last record");
            }
            return false;
        }
        recordsLeft--;
        recordAt = buffer.position();
        int length = Varints.getInt(buffer);
        if (length < 1 || length > buffer.remaining()) {
            throw malformed("a record's length is wrong");
        }
        int end = buffer.position() + length;
        buffer.get(); // The record's attributes, of which the format defines none.
        long timestampDelta = Varints.getLong(buffer);
        timestampMillis = hasOneTimestamp ? baseTimestampMillis : baseTimestampMillis + timestampDelta;
        offset = baseOffset + Varints.getInt(buffer);
        keyAt = skipField(true);
        valueAt = skipField(true);
        headersAt = buffer.position();
        int headerCount = Varints.getInt(buffer);
        for (int i = 0; i < headerCount; i++) {
            skipField(false);
            skipField(true);
        }
        if (headerCount < 0 || buffer.position() != end) {
            throw malformed("a record's fields do not add up to its length");
        }
        return true;
    }

    public long offset() {
        return offset;
    }

    public long timestampMillis() {
        return timestampMillis;
    }

    public boolean hasKey() {
        return !isNull(keyAt);
    }

    /** Whether it says that its key is deleted: it has a key, and its value is null. */
    public boolean isTombstone() {
        return hasKey() && isNull(valueAt);
    }

    /** The key, not copied. Requires a record that has one. */
    public ByteBuffer keyView() {
        ByteBuffer view = viewFrom(keyAt);
        int length = Varints.getInt(view);
        return view.limit(view.position() + length);
    }

    public byte @Nullable [] key() {
        return copyField(viewFrom(keyAt));
    }

    public byte @Nullable [] value() {
        return copyField(viewFrom(valueAt));
    }

    public int headerCount() {
        return Varints.getInt(viewFrom(headersAt));
    }

    public List<RecordHeader> headers() {
        if (buffer.get(headersAt) == 0) {
            return List.of();
        }
        ByteBuffer view = viewFrom(headersAt);
        List<RecordHeader> headers = new ArrayList<>();
        for (int left = Varints.getInt(view); left > 0; left--) {
            String name = new String(requireNonNull(copyField(view)), UTF_8);
            headers.add(new RecordHeader(name, copyField(view)));
        }
        return headers;
    }

    /** The size of all the batch's records, decompressed. */
    public int inflatedBytes() {
        return buffer.limit();
    }

    /** Copies the record as it is encoded. */
    void copyTo(ByteBuffer target) {
        target.put(buffer.slice(recordAt, buffer.position() - recordAt));
    }

    /** A length is zigzag-encoded, so only -1 starts with an odd byte. */
    private boolean isNull(int fieldAt) {
        return (buffer.get(fieldAt) & 1) != 0;
    }

    /** Returns where the field starts. */
    private int skipField(boolean mayBeNull) {
        int start = buffer.position();
        int length = Varints.getInt(buffer);
        if (length < (mayBeNull ? -1 : 0) || length > buffer.remaining()) {
            throw malformed("a field's length is wrong");
        }
        buffer.position(buffer.position() + Math.max(0, length));
        return start;
    }

    private ByteBuffer viewFrom(int index) {
        return buffer.duplicate().position(index);
    }

    private static byte @Nullable [] copyField(ByteBuffer view) {
        int length = Varints.getInt(view);
        if (length < 0) {
            return null;
        }
        byte[] field = new byte[length];
        view.get(field);
        return field;
    }

    static RefusedException malformed(String cause) {
        return new RefusedException(
                Refusal.of(ErrorCode.INVALID_BATCH, "The batch is not valid: %s. Check what encodes it.", cause));
    }
}
