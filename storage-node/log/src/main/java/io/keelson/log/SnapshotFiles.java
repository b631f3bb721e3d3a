package io.keelson.log;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;

/** Writes one log's snapshots, and deletes the needless ones. Its disk jobs take turns at that. */
final class SnapshotFiles {
    private final LogFolder folder;
    private final SegmentSync sync;

    /** The offsets of those at which no segment starts. */
    private final NavigableSet<Long> inner;

    private long sealedEndOffset;

    SnapshotFiles(LogFolder folder, SegmentSync sync, NavigableSet<Long> inner) {
        this.folder = folder;
        this.sync = sync;
        this.inner = inner;
    }

    /** Forces the batches that it covers, and then records it, unless a later one has sealed their segment. */
    synchronized void take(Snapshot snapshot, long highWatermark) throws IOException {
        Segment segment = snapshot.segment();
        if (segment.isEmpty() || segment.endOffset() <= sealedEndOffset) {
            return;
        }
        sync.force(segment);
        if (!inner.contains(segment.endOffset())) {
            SegmentIndex.force(folder, segment);
            if (!folder.writeSnapshotIfRoom(snapshot)) {
                return;
            }
            inner.add(segment.endOffset());
        }
        // A truncation seldom goes below the high watermark, so the newest snapshot there keeps its replay short.
        Set<Long> needless = new TreeSet<>(inner.headSet(segment.endOffset()));
        Long committed = inner.floor(highWatermark);
        if (committed != null && (committed > segment.baseOffset() || highWatermark < segment.baseOffset())) {
            needless.remove(committed);
        }
        folder.delete(LogFolder.Kind.SNAPSHOT, needless);
        inner.removeAll(needless);
    }

    /** Takes the one that ends a segment, which is kept for as long as that is. */
    synchronized void seal(Snapshot snapshot, long highWatermark) throws IOException {
        take(snapshot, highWatermark);
        sealedEndOffset = snapshot.endOffset();
        inner.remove(sealedEndOffset);
    }

    /** Verifies those inside segments, deletes the bad ones, and says how many they were. */
    synchronized int weed() throws IOException {
        List<Long> bad = new ArrayList<>();
        for (long offset : inner) {
            if (folder.readSnapshot(offset).isEmpty()) {
                bad.add(offset);
            }
        }
        folder.delete(LogFolder.Kind.SNAPSHOT, bad);
        bad.forEach(inner::remove);
        return bad.size();
    }
}
