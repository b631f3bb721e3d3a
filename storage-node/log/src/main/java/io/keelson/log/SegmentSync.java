package io.keelson.log;

import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Forces one log's segments, for any of its disk jobs. They take turns, and once one has failed they all do: the kernel
 * reports a lost page to one force only.
 */
final class SegmentSync {
    private final LogFolder folder;
    private long forcedEndOffset;
    private @Nullable IOException failure;

    SegmentSync(LogFolder folder, long forcedEndOffset) {
        this.folder = folder;
        this.forcedEndOffset = forcedEndOffset;
    }

    /** Requires that the segment's batches have been written, and that every earlier segment has been forced. */
    synchronized void force(Segment segment) throws IOException {
        if (failure != null) {
            throw new IOException("An earlier sync failed", failure);
        }
        if (segment.endOffset() > forcedEndOffset) {
            try (OpenFiles.Pinned file = folder.pin(LogFolder.Kind.SEGMENT, segment)) {
                file.file().force();
            } catch (IOException cause) {
                failure = cause;
                throw cause;
            }
            forcedEndOffset = segment.endOffset();
        }
    }
}
