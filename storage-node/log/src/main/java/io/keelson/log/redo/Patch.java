package io.keelson.log.redo;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;

/**
 * Bytes that were written to a segment, and not forced. Whoever uses the buffers duplicates them.
 *
 * @param folder the name of the log's folder
 */
public record Patch(String folder, Place start, List<ByteBuffer> buffers) {
    /** The most that a patch takes in a frame, beyond its bytes. */
    public static final int MAX_OVERHEAD_BYTES = 300;

    /** Views the patch at the body's position, and moves past it. */
    static Patch decode(ByteBuffer body) {
        String folder = nameIn(body);
        Place start = new Place(nameIn(body), body.getLong());
        int sizeBytes = body.getInt();
        ByteBuffer bytes = body.slice(body.position(), sizeBytes);
        body.position(body.position() + sizeBytes);
        return new Patch(folder, start, List.of(bytes));
    }

    static String nameIn(ByteBuffer body) {
        byte[] name = new byte[Byte.toUnsignedInt(body.get())];
        body.get(name);
        return new String(name, US_ASCII);
    }

    static ByteBuffer putName(ByteBuffer body, String name) {
        return body.put((byte) name.length()).put(name.getBytes(US_ASCII));
    }

    /** What comes before its bytes in a frame. */
    ByteBuffer header() {
        ByteBuffer header = ByteBuffer.allocate(headerBytes());
        putName(header, folder);
        return putName(header, start.file())
                .putLong(start.position())
                .putInt(sizeBytes())
                .flip();
    }

    int headerBytes() {
        return 2 + folder.length() + start.file().length() + Long.BYTES + Integer.BYTES;
    }

    int sizeBytes() {
        int sizeBytes = 0;
        for (ByteBuffer buffer : buffers) {
            sizeBytes += buffer.remaining();
        }
        return sizeBytes;
    }

    Place end() {
        return new Place(start.file(), start.position() + sizeBytes());
    }

    Path pathIn(Path dataFolder) {
        return dataFolder.resolve(folder).resolve(start.file());
    }
}
