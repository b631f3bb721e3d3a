package io.keelson.log.redo;

import io.keelson.log.disk.DiskFile;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/**
 * One use of one file. One thread at a time writes, and any number may force: a force serves all that was written
 * before it began. After a failure it takes nothing more, and vouches for nothing more.
 */
final class LapWriter implements Closeable {
    private final DiskFile file;
    private final long lapId;
    private final long limitBytes;
    private final long sizeAtStartBytes;
    private volatile long writtenBytes;
    private volatile boolean hasFailed;

    /** Guarded by this. */
    private long forcedBytes;

    LapWriter(DiskFile file, long lapId, long limitBytes) throws IOException {
        this.file = file;
        this.lapId = lapId;
        this.limitBytes = limitBytes;
        this.sizeAtStartBytes = file.sizeBytes();
    }

    boolean takes(int sizeBytes) {
        return !hasFailed && writtenBytes + sizeBytes <= limitBytes;
    }

    /** How much larger a frame of this size would make the file. */
    long growthFor(int sizeBytes) {
        return Math.max(0, Math.min(sizeBytes, writtenBytes + sizeBytes - sizeAtStartBytes));
    }

    /** Returns where the frame ends. */
    long write(long sequence, List<Patch> patches) throws IOException {
        long endBytes = writtenBytes + Frame.sizeOf(patches);
        try {
            file.write(writtenBytes, new Frame(lapId, sequence, patches).encode());
        } catch (IOException cause) {
            hasFailed = true;
            throw cause;
        }
        writtenBytes = endBytes;
        return endBytes;
    }

    synchronized void forceThrough(long endBytes) throws IOException {
        if (forcedBytes >= endBytes) {
            return;
        }
        if (hasFailed) {
            throw new IOException("An earlier write or sync of this file failed");
        }
        long coveredBytes = writtenBytes;
        try {
            file.force();
        } catch (IOException cause) {
            hasFailed = true;
            throw cause;
        }
        forcedBytes = coveredBytes;
    }

    /** A thread that has written and has yet to force still gets its answer. */
    @Override
    public synchronized void close() throws IOException {
        try (file) {
            if (!hasFailed) {
                forceThrough(writtenBytes);
            }
        }
    }
}
