package io.keelson.kafka.socket;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.keelson.model.Limits;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.Optional;

/** What a connection has received and not yet decoded. It grows as bytes arrive, whatever length a frame claims. */
final class Inbox {
    /** An API key, a version and a correlation id. */
    private static final int MIN_FRAME_BYTES = 8;

    private static final int SMALL_BYTES = 64 << 10;
    private static final int TLS_HANDSHAKE = 0x1603;

    private final int maxFrameBytes;
    private ByteBuf bytes = Unpooled.EMPTY_BUFFER;

    Inbox(int maxFrameBytes) {
        this.maxFrameBytes = maxFrameBytes;
    }

    /** Takes the buffer over. */
    void add(ByteBufAllocator allocator, ByteBuf arrived) {
        bytes = ByteToMessageDecoder.MERGE_CUMULATOR.cumulate(allocator, bytes, arrived);
    }

    boolean isEmpty() {
        return !bytes.isReadable();
    }

    int heldBytes() {
        return bytes.capacity();
    }

    /** @throws BadRequestException if the next frame has a length that no request has */
    boolean hasFrame() {
        return bytes.readableBytes() >= Integer.BYTES && bytes.readableBytes() - Integer.BYTES >= nextLength();
    }

    /** Takes the next frame if it has arrived, for one that is a token of SASL and so may have any length. */
    Optional<byte[]> takeToken() {
        if (bytes.readableBytes() < Integer.BYTES) {
            return Optional.empty();
        }
        int length = bytes.getInt(bytes.readerIndex());
        if (length < 0 || length > Limits.MAX_LOGIN_BYTES) {
            throw new BadRequestException(
                    "It announced a token of %d bytes, and a login takes at most %d. Check the client.",
                    length, Limits.MAX_LOGIN_BYTES);
        }
        return length <= bytes.readableBytes() - Integer.BYTES
                ? Optional.of(ByteBufUtil.getBytes(takeFrame()))
                : Optional.empty();
    }

    /** Whether it has begun a frame that takes real memory. */
    boolean awaitsLargeFrame() {
        return bytes.readableBytes() >= Integer.BYTES && nextLength() > SMALL_BYTES;
    }

    /** Requires a frame. */
    int nextApiKey() {
        return bytes.getShort(bytes.readerIndex() + Integer.BYTES);
    }

    /** The next frame without its length. It is valid until the next call that changes the inbox. */
    ByteBuf takeFrame() {
        return bytes.readSlice(bytes.readInt());
    }

    /** Frees the room of the frames that were taken. */
    void shrink() {
        if (isEmpty()) {
            clear();
        } else if (bytes.readerIndex() > bytes.readableBytes()) {
            ByteBuf rest = bytes.copy();
            bytes.release();
            bytes = rest;
        }
    }

    void clear() {
        bytes.release();
        bytes = Unpooled.EMPTY_BUFFER;
    }

    private int nextLength() {
        int length = bytes.getInt(bytes.readerIndex());
        if (length >= MIN_FRAME_BYTES && length <= maxFrameBytes) {
            return length;
        }
        if (length >>> Short.SIZE == TLS_HANDSHAKE) {
            throw new BadRequestException(
                    "It speaks TLS, and this listener does not. Set security.protocol=PLAINTEXT.");
        }
        if (bytes.toString(bytes.readerIndex(), Integer.BYTES, US_ASCII).matches("[A-Z]{3}[A-Z ]")) {
            throw new BadRequestException(
                    "It seems to speak HTTP or gRPC, and this listener is for Kafka's clients. Check the port.");
        }
        throw new BadRequestException(
                "It announced a request of %d bytes, and socket.request.max.bytes is %d. Check the"
                        + " client, or raise that setting.",
                length, maxFrameBytes);
    }
}
