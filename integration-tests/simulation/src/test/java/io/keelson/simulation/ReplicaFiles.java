package io.keelson.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import io.keelson.batch.RecordBatch;
import io.keelson.batch.RecordCursor;
import io.keelson.chaos.history.Witness;
import io.keelson.log.LogName;
import io.keelson.log.StoredLog;
import io.keelson.log.disk.MemoryDisk;
import io.keelson.log.redo.RedoneDisk;
import io.keelson.model.PartitionId;
import io.keelson.quorum.image.Topic;
import io.keelson.replication.log.EpochHistory;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Reads one replica's segments as a power cut would leave them at worst, without any of the node's own code for it.
 * Only {@link #stored} knows which of them a clean-up has replaced.
 */
public final class ReplicaFiles {
    /** Where the part of a batch begins that a leader does not change. */
    private static final int UNSTAMPED_FROM = 16;

    private final MemoryDisk disk;
    private final Path folder;

    /** A whole log. */
    public record Stored(
            long startOffset, long compactedEndOffset, long endOffset, EpochHistory epochs, List<RecordBatch> batches) {
        private static final String DELETED = " deleted";

        /** Those from the start on, each as {@code offset:key=value}, and a tombstone as {@code offset:key deleted}. */
        public List<String> keyedRecords() {
            List<String> records = new ArrayList<>();
            for (RecordBatch batch : batches) {
                for (RecordCursor record = batch.records(); record.advance(); ) {
                    if (record.hasKey() && record.offset() >= startOffset) {
                        records.add(record.offset() + ":" + new String(record.key(), UTF_8)
                                + (record.isTombstone() ? DELETED : "=" + new String(record.value(), UTF_8)));
                    }
                }
            }
            return records;
        }

        public boolean hasTombstones() {
            return keyedRecords().stream().anyMatch(record -> record.endsWith(DELETED));
        }

        @Override
        public String toString() {
            return "offsets %d to %d, compacted to %d".formatted(startOffset, endOffset, compactedEndOffset);
        }
    }

    ReplicaFiles(Machine machine, Topic topic, int partition) {
        this.disk = machine.disk();
        this.folder = Machine.DATA_DIR.resolve(
                new LogName(topic.name(), new PartitionId(topic.id(), partition)).folderName());
    }

    public List<Path> segments() {
        return segmentNames().map(folder::resolve).toList();
    }

    /** The durable bytes of all the segments, end to end. */
    public ByteString contents() {
        return ByteString.copyFrom(segments().stream()
                .map(segment -> ByteString.copyFrom(DurableSegment.bytesOf(disk, segment)))
                .toList());
    }

    public List<RecordBatch> durableBatches() {
        return segments().stream()
                .flatMap(segment -> batchesIn(segment).stream())
                .toList();
    }

    /** The log as recovery would find it now, or empty if it is damaged. */
    public Optional<Stored> stored() {
        try (StoredLog log = StoredLog.open(new RedoneDisk(disk, Machine.DATA_DIR), folder)) {
            List<RecordBatch> batches = new ArrayList<>();
            for (int segment = 0; segment < log.segments().size(); segment++) {
                log.forEachBatch(segment, batches::add);
            }
            return Optional.of(
                    new Stored(log.startOffset(), log.compactedEndOffset(), log.endOffset(), log.epochs(), batches));
        } catch (IOException damaged) {
            return Optional.empty();
        }
    }

    public void showTo(Witness witness, long nowMillis) {
        try {
            witness.sawFolder(new RedoneDisk(disk, Machine.DATA_DIR), folder, nowMillis);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether the batch is durable at that offset, or else a clean-up has been there and left its mark. */
    boolean durablyHolds(long baseOffset, RecordBatch sent) {
        String name = "%020d.log".formatted(baseOffset);
        List<String> upToIt = segmentNames()
                .filter(segment -> segment.compareTo(name) <= 0)
                .sorted(Comparator.reverseOrder())
                .toList();
        if (upToIt.isEmpty()) {
            return disk.exists(folder.resolve("manifest"));
        }
        return upToIt.stream()
                .flatMap(segment -> batchesIn(folder.resolve(segment)).stream())
                .filter(batch -> batch.baseOffset() <= baseOffset && baseOffset < batch.endOffset())
                .anyMatch(batch -> batch.recordCount() < batch.offsetCount()
                        || (batch.baseOffset() == baseOffset && unstamped(batch).equals(unstamped(sent))));
    }

    private static ByteString unstamped(RecordBatch batch) {
        return batch.toByteString().substring(UNSTAMPED_FROM);
    }

    private Stream<String> segmentNames() {
        try {
            return disk.list(folder).stream().filter(name -> name.endsWith(".log"));
        } catch (IOException noFolder) {
            return Stream.empty();
        }
    }

    /** Up to the first that is not whole and intact. */
    private List<RecordBatch> batchesIn(Path segment) {
        ByteBuffer bytes = DurableSegment.bytesOf(disk, segment);
        List<RecordBatch> batches = new ArrayList<>();
        for (int at = 0; bytes.limit() - at >= RecordBatch.HEADER_BYTES; ) {
            int size = RecordBatch.sizeAt(bytes, at);
            if (size < 0
                    || size > bytes.limit() - at
                    || !RecordBatch.at(bytes, at).checksumMatches()) {
                break;
            }
            batches.add(RecordBatch.at(bytes, at));
            at += size;
        }
        return batches;
    }
}
