package io.keelson.log;

import com.google.protobuf.ByteString;
import io.keelson.proto.peer.v1.Baseline;
import io.keelson.proto.peer.v1.Origin;
import io.keelson.replication.log.EpochHistory;
import io.keelson.replication.log.Positions;
import io.keelson.replication.log.ProducerTable;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * All that clean-up has done to a log. Replacing it on disk is the one step that commits a deletion or a swap.
 *
 * <p>A log has a floor, which is committed. Below it the manifest lists the segments, and stands in for what their
 * batches no longer tell. From the floor on, segments are as they were appended, and are found by their names.
 *
 * @param segments consecutive, and ending at the floor
 * @param epochs the history below the floor
 * @param baseline at the floor, or past it in a log that has taken over its leader's
 */
record Manifest(
        long startOffset,
        long floorOffset,
        List<Segment> segments,
        EpochHistory epochs,
        Baseline baseline,
        CompactionMarks marks) {
    /** That of a log which has never been cleaned, and needs no file. */
    static final Manifest NONE =
            startingAt(Origin.getDefaultInstance(), new ProducerTable(0).toBaseline(Positions.ORIGIN));

    Manifest {
        segments = List.copyOf(segments);
    }

    static Manifest startingAt(Origin origin, Baseline baseline) {
        long offset = origin.getOffset();
        return new Manifest(
                offset,
                offset,
                List.of(),
                EpochHistory.before(origin),
                baseline,
                CompactionMarks.NONE.compactedTo(offset));
    }

    long firstOffset() {
        return segments.isEmpty() ? floorOffset : segments.get(0).baseOffset();
    }

    /** No truncation can go below this offset, and the high watermark is never lower. */
    long committedOffset() {
        return Math.max(Math.max(startOffset, floorOffset), marks.tombstoneEndOffset());
    }

    /** The state from which the first segment above the floor goes on. */
    Snapshot atFloor() {
        return new Snapshot(
                Segment.empty(floorOffset), epochs, baseline.getProducers().asReadOnlyByteBuffer());
    }

    /** A snapshot that has not passed the baseline may have been taken before the log had it. */
    Snapshot correct(Snapshot snapshot) {
        return Positions.isBefore(baseline.getPosition(), snapshot.position())
                ? snapshot
                : new Snapshot(snapshot.segment(), snapshot.epochs(), atFloor().producers());
    }

    Manifest withStart(long offset) {
        return new Manifest(offset, floorOffset, segments, epochs, baseline, marks);
    }

    Manifest withBaseline(Baseline later) {
        return new Manifest(startOffset, floorOffset, segments, epochs, later, marks);
    }

    Manifest withMarks(CompactionMarks next) {
        return new Manifest(startOffset, floorOffset, segments, epochs, baseline, next);
    }

    /** Takes in the sealed segments that follow the floor, given the state after the last of them. */
    Manifest raisedOver(List<Segment> sealed, Snapshot after) {
        Baseline later = Positions.isBefore(baseline.getPosition(), after.position())
                ? ProducerTable.decode(after.producers().duplicate(), 0).toBaseline(after.position())
                : baseline;
        List<Segment> all = Stream.concat(segments.stream(), sealed.stream()).toList();
        return new Manifest(startOffset, after.endOffset(), all, after.epochs(), later, marks);
    }

    /** Without the segments that lie wholly before the start. */
    Manifest pruned() {
        List<Segment> kept = segments.stream()
                .filter(segment -> segment.endOffset() > startOffset)
                .toList();
        long firstOffset = kept.isEmpty() ? floorOffset : kept.get(0).baseOffset();
        return new Manifest(startOffset, floorOffset, kept, epochs, baseline, marks.compactedTo(firstOffset));
    }

    /** With this segment in the place of those that it covers. */
    Manifest swapping(Segment rewritten) {
        List<Segment> swapped = Stream.concat(
                        Stream.of(rewritten),
                        segments.stream()
                                .filter(segment -> segment.endOffset() <= rewritten.baseOffset()
                                        || segment.baseOffset() >= rewritten.endOffset()))
                .sorted(Comparator.comparingLong(Segment::baseOffset))
                .toList();
        return new Manifest(startOffset, floorOffset, swapped, epochs, baseline, marks);
    }

    static Manifest decode(ByteBuffer bytes) {
        long startOffset = bytes.getLong();
        long floorOffset = bytes.getLong();
        List<Segment> segments = new ArrayList<>();
        for (int left = bytes.getInt(); left > 0; left--) {
            segments.add(Segment.decode(bytes));
        }
        EpochHistory epochs = EpochCodec.decode(bytes);
        CompactionMarks marks = CompactionMarks.decode(bytes);
        Baseline baseline = Baseline.newBuilder()
                .setPosition(Positions.of(bytes.getInt(), bytes.getLong()))
                .setProducers(ByteString.copyFrom(Snapshot.decodeProducers(bytes)))
                .build();
        return new Manifest(startOffset, floorOffset, segments, epochs, baseline, marks);
    }

    ByteBuffer encode() {
        ByteBuffer bytes = ByteBuffer.allocate(3 * Long.BYTES
                + 2 * Integer.BYTES
                + segments.size() * Segment.ENCODED_BYTES
                + EpochCodec.sizeOf(epochs)
                + marks.encodedBytes()
                + baseline.getProducers().size());
        bytes.putLong(startOffset).putLong(floorOffset).putInt(segments.size());
        segments.forEach(segment -> segment.encode(bytes));
        EpochCodec.encode(epochs, bytes);
        marks.encode(bytes);
        bytes.putInt(baseline.getPosition().getEpoch())
                .putLong(baseline.getPosition().getEndOffset());
        baseline.getProducers().copyTo(bytes);
        return bytes.flip();
    }
}
