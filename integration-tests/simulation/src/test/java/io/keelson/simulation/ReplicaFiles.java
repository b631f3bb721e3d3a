package io.keelson.simulation;

import com.google.protobuf.ByteString;
import io.keelson.batch.RecordBatch;
import io.keelson.log.LogName;
import io.keelson.log.disk.MemoryDisk;
import io.keelson.model.PartitionId;
import io.keelson.quorum.image.Topic;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads one replica's segments as a power cut would leave them at worst, without any of the node's own code for it. */
public final class ReplicaFiles {
    private final MemoryDisk disk;
    private final Path folder;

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
                .map(segment -> ByteString.copyFrom(disk.durableBytes(segment)))
                .toList());
    }

    public List<RecordBatch> durableBatches() {
        return segments().stream()
                .flatMap(segment -> batchesIn(segment).stream())
                .toList();
    }

    Optional<RecordBatch> durableBatchAt(long baseOffset) {
        String name = "%020d.log".formatted(baseOffset);
        return segmentNames()
                .filter(segment -> segment.compareTo(name) <= 0)
                .reduce((earlier, later) -> later)
                .flatMap(segment -> batchesIn(folder.resolve(segment)).stream()
                        .filter(batch -> batch.baseOffset() == baseOffset)
                        .findFirst());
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
        ByteBuffer bytes = disk.durableBytes(segment);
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
