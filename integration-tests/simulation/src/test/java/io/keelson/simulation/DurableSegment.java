package io.keelson.simulation;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.keelson.log.disk.MemoryDisk;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32C;

/** Works out what a power cut is sure to leave of a segment, from the documented format of the redo log alone. */
final class DurableSegment {
    private static final Path REDO = Machine.DATA_DIR.resolve("redo");
    private static final int SMALL_FILE_HEADER_BYTES = 8;
    private static final int FRAME_HEADER_BYTES = 24;
    private static final int BLOCK_BYTES = 4096;

    private final String folderName;
    private final String fileName;
    private byte[] bytes;
    private int size;

    private DurableSegment(Path segment, ByteBuffer forced) {
        folderName = segment.getParent().getFileName().toString();
        fileName = segment.getFileName().toString();
        size = forced.remaining();
        bytes = new byte[size];
        forced.get(bytes);
    }

    /** What has been forced, with the durable patches that count. */
    static ByteBuffer bytesOf(MemoryDisk disk, Path segment) {
        ByteBuffer forced = disk.durableBytes(segment);
        ByteBuffer ledger = disk.durableBytes(REDO.resolve("ledger"));
        // The first write of a segment is always forced, with its name.
        if (!forced.hasRemaining() || !isIntact(ledger)) {
            return forced;
        }
        DurableSegment durable = new DurableSegment(segment, forced);
        long firstSequence = ledger.position(SMALL_FILE_HEADER_BYTES).getLong();
        long revokedBefore = durable.revokedBefore(ledger);
        IntStream.range(0, 8)
                .mapToObj(slot -> disk.durableBytes(REDO.resolve(slot + ".redo")))
                .filter(file -> hasFrameAt(file, 0) && file.getLong(8) >= firstSequence)
                .sorted(Comparator.comparingLong(file -> file.getLong(8)))
                .forEach(file -> durable.play(file, revokedBefore));
        return ByteBuffer.wrap(durable.bytes, 0, durable.size);
    }

    private long revokedBefore(ByteBuffer ledger) {
        for (int left = ledger.getInt(); left > 0; left--) {
            String log = nameIn(ledger);
            long sequence = ledger.getLong();
            if (log.equals(folderName)) {
                return sequence;
            }
        }
        return 0;
    }

    private void play(ByteBuffer file, long revokedBefore) {
        for (int at = 0; hasFrameAt(file, at) && file.getLong(at) == file.getLong(0); ) {
            ByteBuffer body = file.slice(at + FRAME_HEADER_BYTES, file.getInt(at + 16));
            while (file.getLong(at + 8) >= revokedBefore && body.hasRemaining()) {
                patch(body);
            }
            at += (FRAME_HEADER_BYTES + body.limit() + BLOCK_BYTES - 1) / BLOCK_BYTES * BLOCK_BYTES;
        }
    }

    private void patch(ByteBuffer body) {
        List<String> names = List.of(nameIn(body), nameIn(body));
        int position = (int) body.getLong();
        int length = body.getInt();
        if (names.equals(List.of(folderName, fileName)) && position <= size) {
            size = Math.max(size, position + length);
            bytes = size > bytes.length ? Arrays.copyOf(bytes, 2 * size) : bytes;
            body.get(body.position(), bytes, position, length);
        }
        body.position(body.position() + length);
    }

    private static boolean hasFrameAt(ByteBuffer file, int at) {
        int room = file.limit() - at - FRAME_HEADER_BYTES;
        if (room <= 0 || file.getInt(at + 16) <= 0 || file.getInt(at + 16) > room) {
            return false;
        }
        CRC32C checksum = new CRC32C();
        checksum.update(file.slice(at, 20));
        checksum.update(file.slice(at + FRAME_HEADER_BYTES, file.getInt(at + 16)));
        return (int) checksum.getValue() == file.getInt(at + 20);
    }

    private static boolean isIntact(ByteBuffer smallFile) {
        int checksumAt = smallFile.limit() - Integer.BYTES;
        if (checksumAt < SMALL_FILE_HEADER_BYTES) {
            return false;
        }
        CRC32C checksum = new CRC32C();
        checksum.update(smallFile.slice(0, checksumAt));
        return (int) checksum.getValue() == smallFile.getInt(checksumAt);
    }

    private static String nameIn(ByteBuffer bytes) {
        byte[] name = new byte[Byte.toUnsignedInt(bytes.get())];
        bytes.get(name);
        return new String(name, US_ASCII);
    }
}
