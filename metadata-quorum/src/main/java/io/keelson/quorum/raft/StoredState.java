package io.keelson.quorum.raft;

import io.keelson.proto.peer.v1.RaftEntry;
import io.keelson.proto.peer.v1.RaftHardState;
import io.keelson.proto.peer.v1.RaftSnapshot;
import java.util.List;
import java.util.Optional;

/**
 * The contents of a {@link RaftStore}.
 *
 * @param entries consecutive, from the one after the snapshot, or from 1 if there is none
 */
public record StoredState(RaftHardState hardState, Optional<RaftSnapshot> snapshot, List<RaftEntry> entries) {
    public static final StoredState BLANK =
            new StoredState(RaftHardState.getDefaultInstance(), Optional.empty(), List.of());

    public StoredState {
        entries = List.copyOf(entries);
    }

    public boolean isBlank() {
        return hardState.getStoreId() == 0;
    }

    /** The last index that the snapshot covers, or 0. */
    public long snapshotIndex() {
        return snapshot.map(present -> present.getHeader().getIndex()).orElse(0L);
    }

    public long lastIndex() {
        return snapshotIndex() + entries.size();
    }
}
