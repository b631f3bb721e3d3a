package io.keelson.log.disk;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

/** An open file. It has no position of its own, so several threads can use it at once. Every method blocks. */
public interface DiskFile extends Closeable {
    /** Reads from the position until the buffer is full or the file ends. */
    void read(long position, ByteBuffer into) throws IOException;

    /** Writes all that remains in the buffers, one after another, and uses them up. */
    void write(long position, List<ByteBuffer> buffers) throws IOException;

    /**
     * Makes the bytes and the size durable. After a failure, a second force proves nothing: what was written may still
     * be readable, and yet never reach the disk unless it is written again.
     */
    void force() throws IOException;

    /** Cuts the file to this size, if it is longer. */
    void truncate(long sizeBytes) throws IOException;

    long sizeBytes() throws IOException;
}
