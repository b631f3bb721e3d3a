package io.keelson.quorum.raft;

import io.keelson.proto.peer.v1.RaftEntry;
import io.keelson.proto.peer.v1.RaftHardState;
import io.keelson.proto.peer.v1.RaftSnapshot;
import java.util.List;
import java.util.Optional;

/**
 * One atomic change to a {@link RaftStore}.
 *
 * @param snapshot replaces the stored snapshot and every entry that it covers
 * @param entries replace any stored entries of the same indexes
 * @param lastIndex where the log ends afterwards: stored entries past it are removed
 */
public record StoreWrite(
        RaftHardState hardState, Optional<RaftSnapshot> snapshot, List<RaftEntry> entries, long lastIndex) {
    public StoreWrite {
        entries = List.copyOf(entries);
    }
}
