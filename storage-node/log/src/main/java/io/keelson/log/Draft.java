package io.keelson.log;

import io.keelson.batch.EmptyBatches;
import io.keelson.batch.RecordBatch;
import io.keelson.batch.Thinning;
import io.keelson.replication.log.EpochHistory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A new segment, written from consecutive old ones less the records that a {@link Census} has marked. Batches that lose
 * every record become gaps, and neighbouring gaps of one epoch become one. It is no part of the log until the manifest
 * names it. For disk jobs.
 */
final class Draft {
    /** Writing much out at once, as the kernel would in the end, holds up the commits of every log on the disk. */
    static final long FORCE_BYTES = 4 << 20;

    private final LogFolder folder;
    private final List<Segment> sources;
    private final Census census;
    private final FreeSpace space;
    private final BatchWalk walk;
    private final List<RecordBatch> unwritten = new ArrayList<>();

    private Segment segment;
    private @Nullable RecordBatch openGap;
    private int recordNumber;
    private long forcedBytes;

    Draft(LogFolder folder, List<Segment> sources, EpochHistory epochs, Census census, FreeSpace space) {
        Segment first = sources.get(0);
        this.folder = folder;
        this.sources = sources;
        this.census = census;
        this.space = space;
        walk = new BatchWalk(
                folder,
                sources,
                epochs,
                new Stretch(first.baseOffset(), sources.get(sources.size() - 1).endOffset()));
        segment = first.successor();
        recordNumber = census.firstNumberIn(first);
    }

    /** As far as it is written. Once complete, it is durable but for its name. */
    Segment segment() {
        return segment;
    }

    boolean isComplete() {
        return !walk.hasNext();
    }

    long expectedBytes() {
        return sources.stream().mapToLong(census::expectedBytesOf).sum();
    }

    long readBytes() {
        return walk.readBytes();
    }

    /** Does a little more, and says how many bytes that read and wrote. */
    long step() throws IOException {
        long movedBefore = readBytes() + segment.sizeBytes();
        long appendTimeMillis = walk.segment().lastAppendMillis();
        walk.next().forEach(this::sift);
        if (isComplete()) {
            closeGap();
        }
        write(appendTimeMillis);
        if (isComplete()) {
            segment = segment.appendedWith(sources);
        }
        return readBytes() + segment.sizeBytes() - movedBefore;
    }

    private void sift(RecordBatch batch) {
        BitSet marks = new BitSet();
        if (census.covers(batch)) {
            marks = census.marksOf(recordNumber, batch.recordCount());
            recordNumber += batch.recordCount();
        }
        if (marks.cardinality() == batch.recordCount() && !batch.isLoss()) {
            widenGap(batch);
            return;
        }
        closeGap();
        unwritten.add(marks.isEmpty() ? batch : Thinning.without(batch, marks));
    }

    private void widenGap(RecordBatch batch) {
        if (openGap != null
                && (openGap.leaderEpoch() != batch.leaderEpoch()
                        || batch.endOffset() - openGap.baseOffset() > Integer.MAX_VALUE)) {
            closeGap();
        }
        openGap = EmptyBatches.gap(
                openGap == null ? batch.baseOffset() : openGap.baseOffset(), batch.endOffset(), batch.leaderEpoch());
    }

    private void closeGap() {
        if (openGap != null) {
            unwritten.add(openGap);
            openGap = null;
        }
    }

    private void write(long appendTimeMillis) throws IOException {
        if (unwritten.isEmpty()) {
            return;
        }
        if (segment.isEmpty()) {
            // An earlier attempt may have left files of this name.
            folder.delete(segment);
        }
        SegmentIndex.Extension index = new SegmentIndex.Extension(segment);
        unwritten.forEach(batch -> index.add(batch, appendTimeMillis));
        long sizeBytes = index.segment().sizeBytes();
        space.takeToClean(sizeBytes - segment.sizeBytes());
        try (OpenFiles.Pinned file = folder.pinOrCreate(LogFolder.Kind.SEGMENT, segment)) {
            file.file()
                    .write(
                            segment.sizeBytes(),
                            unwritten.stream().map(RecordBatch::bytes).toList());
            if (isComplete() || sizeBytes - forcedBytes >= FORCE_BYTES) {
                file.file().force();
                forcedBytes = sizeBytes;
            }
        }
        unwritten.clear();
        index.write(folder);
        segment = index.segment();
        if (isComplete()) {
            SegmentIndex.force(folder, segment);
        }
    }
}
