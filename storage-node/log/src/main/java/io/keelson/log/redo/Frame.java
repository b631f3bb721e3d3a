package io.keelson.log.redo;

import io.keelson.log.disk.DiskFile;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.zip.CRC32C;

/**
 * The patches of one append. A frame fills whole blocks, so writing it cannot tear an earlier one.
 *
 * @param lapId drawn at random each time that a file is used, so that nothing left in it can pass for a new frame
 * @param sequence counts the frames of all files
 */
record Frame(long lapId, long sequence, List<Patch> patches) {
    static final int BLOCK_BYTES = 4096;
    static final int HEADER_BYTES = 2 * Long.BYTES + 2 * Integer.BYTES;
    static final int MAX_BYTES = 4 << 20;

    private static final int LENGTH_AT = 2 * Long.BYTES;
    private static final int CHECKSUM_AT = LENGTH_AT + Integer.BYTES;
    private static final ByteBuffer PADDING = ByteBuffer.allocate(BLOCK_BYTES);

    /** A frame as it lies in a file. */
    record Found(Frame frame, int sizeBytes) {}

    /** Empty unless a whole and intact frame starts at the position. */
    static Optional<Found> read(DiskFile file, long position) throws IOException {
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES);
        file.read(position, header);
        int bodyBytes = header.getInt(LENGTH_AT);
        if (header.hasRemaining() || bodyBytes <= 0 || bodyBytes > MAX_BYTES) {
            return Optional.empty();
        }
        ByteBuffer body = ByteBuffer.allocate(bodyBytes);
        file.read(position + HEADER_BYTES, body);
        if (body.hasRemaining() || header.getInt(CHECKSUM_AT) != checksumOf(header, List.of(body.flip()))) {
            return Optional.empty();
        }
        List<Patch> patches = new ArrayList<>();
        while (body.hasRemaining()) {
            patches.add(Patch.decode(body));
        }
        Frame frame = new Frame(header.getLong(0), header.getLong(Long.BYTES), patches);
        return Optional.of(new Found(frame, sizeFor(bodyBytes)));
    }

    /** The size of a frame of these patches. */
    static int sizeOf(List<Patch> patches) {
        return sizeFor(bodyBytesOf(patches));
    }

    List<ByteBuffer> encode() {
        List<ByteBuffer> buffers = new ArrayList<>();
        for (Patch patch : patches) {
            buffers.add(patch.header());
            patch.buffers().forEach(bytes -> buffers.add(bytes.duplicate()));
        }
        int bodyBytes = bodyBytesOf(patches);
        ByteBuffer header = ByteBuffer.allocate(HEADER_BYTES)
                .putLong(lapId)
                .putLong(sequence)
                .putInt(bodyBytes);
        buffers.add(0, header.putInt(checksumOf(header, buffers)).flip());
        buffers.add(PADDING.slice(0, sizeFor(bodyBytes) - HEADER_BYTES - bodyBytes));
        return buffers;
    }

    private static int bodyBytesOf(List<Patch> patches) {
        int bodyBytes = 0;
        for (Patch patch : patches) {
            bodyBytes += patch.headerBytes() + patch.sizeBytes();
        }
        return bodyBytes;
    }

    private static int sizeFor(int bodyBytes) {
        return (HEADER_BYTES + bodyBytes + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
    }

    private static int checksumOf(ByteBuffer header, List<ByteBuffer> body) {
        CRC32C checksum = new CRC32C();
        checksum.update(header.slice(0, CHECKSUM_AT));
        body.forEach(bytes -> checksum.update(bytes.duplicate()));
        return (int) checksum.getValue();
    }
}
