package io.keelson.log;

import io.keelson.batch.RecordBatch;
import io.keelson.batch.RecordCursor;
import io.keelson.log.disk.DamageException;
import io.keelson.model.Limits;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.LogSlice;
import io.keelson.replication.log.TimedOffset;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Reads the synced part of one segment, which no commit changes. Made on the loop, and used by one disk job. */
final class SegmentReader {
    private static final Logger LOG = LoggerFactory.getLogger(SegmentReader.class);

    private final LogFolder folder;
    private final Segment segment;
    private final EpochHistory epochs;

    SegmentReader(LogFolder folder, Segment segment, EpochHistory epochs) {
        this.folder = folder;
        this.segment = segment;
        this.epochs = epochs;
    }

    /** The batch's first record from the offset on whose timestamp is at least the one given. It may decompress. */
    static Optional<TimedOffset> findByTime(RecordBatch batch, long timestampMillis, long fromOffset) {
        if (batch.searchTimestampMillis() < timestampMillis || batch.endOffset() <= fromOffset) {
            return Optional.empty();
        }
        for (RecordCursor record = batch.records(); record.advance(); ) {
            if (record.timestampMillis() >= timestampMillis && record.offset() >= fromOffset) {
                return Optional.of(new TimedOffset(record.offset(), record.timestampMillis()));
            }
        }
        return Optional.empty();
    }

    /** Requires an offset that is in the segment. */
    LogSlice read(long offset, long belowOffset, int maxBytes) throws IOException {
        int budgetBytes = Math.max(0, Math.min(maxBytes, Limits.MAX_BATCH_BYTES));
        return new LogSlice(
                withGoodIndex(() -> readBatches(offset, belowOffset, budgetBytes)), segment.lastAppendMillis());
    }

    Optional<TimedOffset> findByTime(long timestampMillis, long fromOffset) throws IOException {
        return withGoodIndex(() -> search(timestampMillis, fromOffset));
    }

    private List<RecordBatch> readBatches(long offset, long belowOffset, int maxBytes) throws IOException {
        SegmentIndex.Entry from = SegmentIndex.lastWhere(folder, segment, entry -> entry.offset() <= offset);
        try (OpenFiles.Pinned file = pin()) {
            SegmentScanner scanner = scan(file, from, SegmentIndex.INTERVAL_BYTES + maxBytes);
            RecordBatch batch = scanner.next();
            while (batch.endOffset() <= offset) {
                batch = scanner.next();
            }
            List<RecordBatch> batches = new ArrayList<>(List.of(batch));
            int sizeBytes = batch.sizeBytes();
            while (batch.endOffset() < belowOffset && scanner.hasNextWithin(maxBytes - sizeBytes)) {
                batch = scanner.next();
                batches.add(batch);
                sizeBytes += batch.sizeBytes();
            }
            // Callers bound their memory by the size of what they get, so a small result must not hold a large buffer.
            return sizeBytes < scanner.bufferBytes() / 2 ? copyOf(batches, sizeBytes) : batches;
        }
    }

    private Optional<TimedOffset> search(long timestampMillis, long fromOffset) throws IOException {
        SegmentIndex.Entry from = SegmentIndex.lastWhere(
                folder,
                segment,
                entry -> entry.earlierMaxTimestampMillis() < timestampMillis || entry.offset() <= fromOffset);
        try (OpenFiles.Pinned file = pin()) {
            SegmentScanner scanner = scan(file, from, SegmentIndex.INTERVAL_BYTES);
            Optional<TimedOffset> found = Optional.empty();
            while (found.isEmpty() && scanner.hasNext()) {
                found = findByTime(scanner.next(), timestampMillis, fromOffset);
            }
            return found;
        }
    }

    /** Only a scan from the start of the segment can tell a wrong index from damage of the log. */
    <T> T withGoodIndex(DiskJobs.Job<T> search) throws IOException {
        try {
            return search.run();
        } catch (DamageException suspicion) {
            verify().write(folder);
            LOG.warn("{}: rebuilt the index of an intact segment, because {}.", folder.name(), suspicion.getMessage());
            return search.run();
        }
    }

    /** Reads every batch, and gives the index that they call for. */
    SegmentIndex.Extension verify() throws IOException {
        SegmentIndex.Extension index = new SegmentIndex.Extension(segment.emptied());
        forEachBatch(batch -> index.add(batch, segment.lastAppendMillis()));
        return index;
    }

    /** Verifies each batch as it comes to it. It has no use for the index, and writes nothing. */
    void forEachBatch(Consumer<RecordBatch> visitor) throws IOException {
        try (OpenFiles.Pinned file = pin()) {
            SegmentScanner scanner =
                    scan(file, SegmentIndex.Entry.after(segment.emptied()), SegmentScanner.LONG_SCAN_BYTES);
            while (scanner.hasNext()) {
                visitor.accept(scanner.next());
            }
        }
    }

    private OpenFiles.Pinned pin() throws IOException {
        return folder.pin(LogFolder.Kind.SEGMENT, segment);
    }

    private SegmentScanner scan(OpenFiles.Pinned file, SegmentIndex.Entry from, int readAheadBytes) {
        return new SegmentScanner(file, from, segment.sizeBytes(), readAheadBytes, SegmentScanner.agreesWith(epochs));
    }

    private static List<RecordBatch> copyOf(List<RecordBatch> batches, int sizeBytes) {
        ByteBuffer copy = ByteBuffer.allocate(sizeBytes);
        batches.forEach(batch -> copy.put(batch.bytes()));
        return RecordBatch.split(copy.flip());
    }
}
