package io.keelson.kafka.socket;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import java.nio.ByteBuffer;
import org.apache.kafka.common.protocol.Readable;

/**
 * Gives the bytes of one request to its message class. Everything is copied out, so each batch owns its bytes. It
 * counts the fields, since a few bytes of each can become a large object.
 */
final class FrameReader implements Readable {
    private static final int MAX_FIELDS = 250_000;
    /** Some collections of the message classes take quadratic time to fill with equal names. */
    private static final int MAX_STRINGS = 25_000;

    private static final int FIELD_BYTES = 48;

    private final ByteBuf frame;
    private int fields;
    private int strings;

    FrameReader(ByteBuf frame) {
        this.frame = frame;
    }

    /** About how much memory what has been read takes. */
    long weightBytes() {
        return frame.readerIndex() + (long) FIELD_BYTES * fields;
    }

    @Override
    public byte readByte() {
        return field(Byte.BYTES).readByte();
    }

    @Override
    public short readShort() {
        return field(Short.BYTES).readShort();
    }

    @Override
    public int readInt() {
        return field(Integer.BYTES).readInt();
    }

    @Override
    public long readLong() {
        return field(Long.BYTES).readLong();
    }

    @Override
    public double readDouble() {
        return field(Double.BYTES).readDouble();
    }

    @Override
    public byte[] readArray(int length) {
        ByteBuf source = field(length);
        byte[] bytes = new byte[length];
        source.readBytes(bytes);
        return bytes;
    }

    @Override
    public String readString(int length) {
        if (++strings > MAX_STRINGS) {
            throw new BadRequestException("Its request has more than %d names. Split it up.", MAX_STRINGS);
        }
        String text = new String(readArray(length), UTF_8);
        // Each byte that is not UTF-8 becomes three, and the text must still fit in a reply.
        if (length > Short.MAX_VALUE / 3 && text.getBytes(UTF_8).length > Short.MAX_VALUE) {
            throw new IllegalArgumentException("a name is not UTF-8");
        }
        return text;
    }

    @Override
    public ByteBuffer readByteBuffer(int length) {
        return ByteBuffer.wrap(readArray(length));
    }

    @Override
    public int readUnsignedVarint() {
        int value = 0;
        for (int shift = 0; shift < Integer.SIZE; shift += 7) {
            byte next = readByte();
            value |= (next & 0x7F) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw new IllegalArgumentException("a number runs on for more than five bytes");
    }

    @Override
    public int remaining() {
        return frame.readableBytes();
    }

    @Override
    public int readVarint() {
        throw unused();
    }

    @Override
    public long readVarlong() {
        throw unused();
    }

    @Override
    public Readable slice() {
        throw unused();
    }

    private ByteBuf field(int sizeBytes) {
        if (++fields > MAX_FIELDS) {
            throw new BadRequestException(
                    "Its request has more than %d fields. Name fewer topics or partitions at a time.", MAX_FIELDS);
        }
        if (sizeBytes < 0 || sizeBytes > frame.readableBytes()) {
            throw new IllegalArgumentException(
                    "a field of %d bytes starts %d before the end".formatted(sizeBytes, frame.readableBytes()));
        }
        return frame;
    }

    private static UnsupportedOperationException unused() {
        return new UnsupportedOperationException("No request has such a field");
    }
}
