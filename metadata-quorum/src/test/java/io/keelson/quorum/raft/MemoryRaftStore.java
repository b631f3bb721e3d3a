package io.keelson.quorum.raft;

import static io.keelson.model.Invariant.check;

import io.keelson.proto.peer.v1.RaftEntry;
import io.keelson.proto.peer.v1.RaftHardState;
import io.keelson.proto.peer.v1.RaftSnapshot;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/**
 * A store that outlives the nodes built on it. A write is durable once it has run, so a test models a slow disk by
 * delaying the disk executor's tasks.
 */
public final class MemoryRaftStore implements RaftStore {
    private final TreeMap<Long, RaftEntry> entries = new TreeMap<>();
    private RaftHardState hardState = RaftHardState.getDefaultInstance();
    private Optional<RaftSnapshot> snapshot = Optional.empty();
    private boolean powered = true;
    private boolean failing;

    /** Also brings the power back. By then the test must have run or dropped the last node's disk tasks. */
    @Override
    public StoredState load() {
        powered = true;
        return contents();
    }

    @Override
    public void write(StoreWrite write) throws IOException {
        if (failing) {
            throw new IOException("No space left on device");
        }
        if (!powered) {
            return;
        }
        hardState = write.hardState();
        if (write.snapshot().isPresent()) {
            snapshot = write.snapshot();
            entries.headMap(snapshot.get().getHeader().getIndex(), true).clear();
        }
        write.entries().forEach(entry -> entries.put(entry.getIndex(), entry));
        entries.tailMap(write.lastIndex(), false).clear();
        long snapshotIndex =
                snapshot.map(present -> present.getHeader().getIndex()).orElse(0L);
        check(snapshotIndex + entries.size() == write.lastIndex(), "the stored log has no gap", write.lastIndex());
    }

    /** What a node would find if it started now. */
    public StoredState contents() {
        return new StoredState(hardState, snapshot, List.copyOf(entries.values()));
    }

    /** Loses every write that has yet to run, until the next {@link #load}. Close the node too. */
    public void powerCut() {
        powered = false;
    }

    /** Cuts the power and loses everything. */
    public void wipe() {
        powerCut();
        hardState = RaftHardState.getDefaultInstance();
        snapshot = Optional.empty();
        entries.clear();
    }

    /** Makes writes throw, or work again. */
    public void failWrites(boolean failing) {
        this.failing = failing;
    }
}
