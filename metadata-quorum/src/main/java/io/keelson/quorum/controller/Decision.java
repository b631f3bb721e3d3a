package io.keelson.quorum.controller;

import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.MetadataRecord;
import io.keelson.quorum.image.ImageDraft;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.MetadataRecords;
import io.keelson.quorum.image.NodeRegistration;
import io.keelson.quorum.image.PartitionState;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * The records of one entry, as they are being decided. Each is replayed on a private draft, so every step sees what the
 * steps before it did, and a record that no node could replay never reaches the log.
 */
final class Decision {
    private final MetadataImage committed;
    private final ImageDraft draft;
    private final List<MetadataRecord> records = new ArrayList<>();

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
        records.add(record);
    }

    /** Records the change, unless it leaves the partition as it was. */
    void add(PartitionChange change) {
        change.result().ifPresent(state -> add(MetadataRecords.partitionChanged(change.id(), state)));
    }

    List<MetadataRecord> records() {
        return List.copyOf(records);
    }
}
