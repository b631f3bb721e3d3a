package io.keelson.quorum.controller;

import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.CandidateRecord;
import io.keelson.proto.peer.v1.MetadataRecord;
import io.keelson.quorum.image.ImageDraft;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.MetadataRecords;
import io.keelson.quorum.image.NodeRegistration;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.raft.RaftNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The records of one entry, as they are being decided. Each is replayed on a private draft, so every step sees what the
 * steps before it did, and a record that no node could replay never reaches the log.
 *
 * <p>The entry always fits Raft's limit, since it has at most one record for each partition, and a record's size is
 * bounded but for its descriptions of damage. Those are left out of an entry that they would make too large.
 */
final class Decision {
    /** Well under Raft's limit, which leaves room for the entry's framing. */
    private static final int MAX_DESCRIBED_BYTES = RaftNode.MAX_ENTRY_BYTES / 2;

    private final MetadataImage committed;
    private final ImageDraft draft;
    private final List<MetadataRecord> records = new ArrayList<>();
    private final Map<PartitionId, Integer> positions = new HashMap<>();

    Decision(MetadataImage committed) {
        this.committed = committed;
        // The true index is not known yet. Any later one will do, since no record names a node epoch of its own entry.
        this.draft = new ImageDraft(committed, committed.offset() + 1);
    }

    /** The image before this decision. */
    MetadataImage committed() {
        return committed;
    }

    /** The image after the records so far. It is built anew for each call. */
    MetadataImage outcome() {
        return draft.toImage();
    }

    Optional<NodeRegistration> node(int id) {
        return draft.node(id);
    }

    Optional<PartitionState> partition(PartitionId id) {
        return draft.partition(id);
    }

    void add(MetadataRecord record) {
        draft.replay(record);
        int position = record.hasPartitionChanged()
                ? positions.computeIfAbsent(
                        PartitionId.from(record.getPartitionChanged().getPartition()), first -> records.size())
                : records.size();
        if (position < records.size()) {
            records.set(position, record);
        } else {
            records.add(record);
        }
    }

    /** Records the change, unless it leaves the partition as it was. */
    void add(PartitionChange change) {
        change.result().ifPresent(state -> add(MetadataRecords.partitionChanged(change.id(), state)));
    }

    List<MetadataRecord> records() {
        long sizeBytes =
                records.stream().mapToLong(MetadataRecord::getSerializedSize).sum();
        return sizeBytes <= MAX_DESCRIBED_BYTES
                ? List.copyOf(records)
                : records.stream().map(Decision::withoutDescriptions).toList();
    }

    private static MetadataRecord withoutDescriptions(MetadataRecord record) {
        if (!record.hasPartitionChanged()) {
            return record;
        }
        MetadataRecord.Builder brief = record.toBuilder();
        brief.getPartitionChangedBuilder()
                .getStateBuilder()
                .getEligibleBuilderList()
                .forEach(CandidateRecord.Builder::clearDamage);
        return brief.build();
    }
}
