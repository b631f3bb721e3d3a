package io.keelson.kafka.socket;

import io.keelson.kafka.protocol.Batches;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.nio.ByteBuffer;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ObjectSerializationCache;
import org.apache.kafka.common.protocol.Writable;
import org.apache.kafka.common.record.internal.BaseRecords;

/** Takes the bytes of one reply from its message class. */
final class FrameWriter implements Writable {
    private final ByteBuf frame;

    private FrameWriter(ByteBuf frame) {
        this.frame = frame;
    }

    /** The reply with its length and its header. The caller releases it. */
    static ByteBuf encode(ByteBufAllocator allocator, RequestHeader header, ApiMessage reply) {
        ObjectSerializationCache cache = new ObjectSerializationCache();
        int length = Integer.BYTES + (header.hasTagsInReply() ? 1 : 0) + reply.size(cache, header.version());
        ByteBuf frame =
                allocator.ioBuffer(Integer.BYTES + length).writeInt(length).writeInt(header.correlationId());
        try {
            if (header.hasTagsInReply()) {
                frame.writeByte(0);
            }
            reply.write(new FrameWriter(frame), cache, header.version());
            return frame;
        } catch (RuntimeException unwritable) {
            frame.release();
            throw unwritable;
        }
    }

    @Override
    public void writeByte(byte value) {
        frame.writeByte(value);
    }

    @Override
    public void writeShort(short value) {
        frame.writeShort(value);
    }

    @Override
    public void writeInt(int value) {
        frame.writeInt(value);
    }

    @Override
    public void writeLong(long value) {
        frame.writeLong(value);
    }

    @Override
    public void writeDouble(double value) {
        frame.writeDouble(value);
    }

    @Override
    public void writeByteArray(byte[] bytes) {
        frame.writeBytes(bytes);
    }

    @Override
    public void writeByteBuffer(ByteBuffer bytes) {
        frame.writeBytes(bytes.duplicate());
    }

    @Override
    public void writeRecords(BaseRecords records) {
        ((Batches) records).all().forEach(batch -> frame.writeBytes(batch.bytes()));
    }

    @Override
    public void writeUnsignedVarint(int value) {
        int rest = value;
        for (; (rest & ~0x7F) != 0; rest >>>= 7) {
            frame.writeByte(rest | 0x80);
        }
        frame.writeByte(rest);
    }

    @Override
    public void writeVarint(int value) {
        throw unused();
    }

    @Override
    public void writeVarlong(long value) {
        throw unused();
    }

    private static UnsupportedOperationException unused() {
        return new UnsupportedOperationException("No reply has such a field");
    }
}
