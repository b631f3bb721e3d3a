package io.keelson.quorum.raft;

import static io.keelson.model.Invariant.check;
import static io.keelson.model.Invariant.checkAtMost;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.keelson.model.CannotRunException;
import io.keelson.proto.peer.v1.RaftEntry;
import io.keelson.proto.peer.v1.RaftHardState;
import io.keelson.proto.peer.v1.RaftSnapshot;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.TreeMap;

/**
 * The log in memory, and how much of it is committed and on disk. Runs on Raft's loop.
 *
 * <p>It holds the entries after {@code baseIndex}, which trails a snapshot behind the store's, so that taking a
 * snapshot does not force one on a follower that is a few entries behind. Always {@code baseIndex <= snapshotIndex <=
 * commitIndex <= lastIndex} and {@code syncedIndex <= handedIndex <= lastIndex}.
 */
final class RaftLog {
    private final List<RaftEntry> entries = new ArrayList<>();
    private final TreeMap<Long, Voters> votersByIndex = new TreeMap<>();
    private RaftSnapshot snapshot = RaftSnapshot.getDefaultInstance();
    private long baseIndex;
    private long baseTerm;
    private long commitIndex;
    /** Entries up to here have been handed to the store, and have not been replaced since. */
    private long handedIndex;

    private long syncedIndex;
    private boolean isSnapshotUnwritten;

    RaftLog(StoredState stored) {
        votersByIndex.put(0L, Voters.NONE);
        stored.snapshot().ifPresent(this::restartFrom);
        stored.entries().forEach(this::append);
        commitTo(stored.hardState().getCommitIndex());
        handedIndex = lastIndex();
        syncedIndex = lastIndex();
    }

    long baseIndex() {
        return baseIndex;
    }

    long lastIndex() {
        return baseIndex + entries.size();
    }

    long lastTerm() {
        return termAt(lastIndex());
    }

    long commitIndex() {
        return commitIndex;
    }

    long syncedIndex() {
        return syncedIndex;
    }

    /** The latest snapshot, whose index is 0 if there is none. */
    RaftSnapshot snapshot() {
        return snapshot;
    }

    long snapshotIndex() {
        return snapshot.getHeader().getIndex();
    }

    /** The voters in force. A change counts from the moment it is appended, and truncation undoes it. */
    Voters voters() {
        return votersAt(lastIndex());
    }

    Voters votersAt(long index) {
        return requireNonNull(votersByIndex.floorEntry(index)).getValue();
    }

    long lastVoterChangeIndex() {
        return votersByIndex.lastKey();
    }

    RaftEntry entryAt(long index) {
        return entries.get((int) (index - baseIndex - 1));
    }

    long termAt(long index) {
        return index == baseIndex ? baseTerm : entryAt(index).getTerm();
    }

    /**
     * Whether this log holds a leader's entry of that index and term, and so all the entries before it.
     *
     * @throws CannotRunException if another entry is committed here in its place
     */
    boolean agreesAt(long index, long term) {
        boolean agrees = index < baseIndex ? term <= baseTerm : index <= lastIndex() && termAt(index) == term;
        if (!agrees && index <= commitIndex) {
            throw new CannotRunException("Stopping: the leader of the metadata quorum has lost entry " + index
                    + ", which this node holds as committed. That happens when voters are restored from a backup."
                    + " Put back their latest data folders; or, to accept the loss, move this node's data folder"
                    + " aside and start it on an empty one.");
        }
        return agrees;
    }

    /** The last index at which this log could agree with one that has the given term at the given index. */
    long lastPossibleAgreement(long index, long term) {
        long candidate = Math.min(index, lastIndex());
        while (candidate >= baseIndex && termAt(candidate) > term) {
            candidate--;
        }
        return candidate;
    }

    /** Negative, zero or positive as this log is behind, level with or ahead of one that ends as given. */
    int compareEndTo(long otherLastIndex, long otherLastTerm) {
        return lastTerm() != otherLastTerm
                ? Long.compare(lastTerm(), otherLastTerm)
                : Long.compare(lastIndex(), otherLastIndex);
    }

    /** Appends the content as a new entry of the term, and returns its index. */
    long append(long term, RaftEntry.Builder content) {
        append(content.setIndex(lastIndex() + 1).setTerm(term).build());
        return lastIndex();
    }

    /** Takes entries from the leader that follow a point of agreement, replacing any that conflict. */
    void merge(List<RaftEntry> fromLeader) {
        for (RaftEntry entry : fromLeader) {
            if (!agreesAt(entry.getIndex(), entry.getTerm())) {
                truncateAfter(entry.getIndex() - 1);
                append(entry);
            }
        }
    }

    void commitTo(long index) {
        checkAtMost("commitIndex", index, "lastIndex", lastIndex(), "Raft log");
        commitIndex = Math.max(commitIndex, index);
    }

    /** Adopts a snapshot of this node's own state at the index. */
    void compact(long index, ByteString state) {
        checkAtMost("snapshotIndex", index, "commitIndex", commitIndex, "Raft log");
        long newBaseIndex = snapshotIndex();
        baseTerm = termAt(newBaseIndex);
        entries.subList(0, (int) (newBaseIndex - baseIndex)).clear();
        baseIndex = newBaseIndex;
        votersByIndex.headMap(requireNonNull(votersByIndex.floorKey(baseIndex))).clear();
        snapshot = Snapshots.of(index, termAt(index), votersAt(index), state);
        isSnapshotUnwritten = true;
    }

    /** Replaces the whole log with a leader's snapshot, which it does not reach or does not agree with. */
    void install(RaftSnapshot fromLeader) {
        truncateAfter(commitIndex);
        restartFrom(fromLeader);
        isSnapshotUnwritten = true;
    }

    boolean hasUnwritten() {
        return handedIndex < lastIndex() || isSnapshotUnwritten;
    }

    /** Hands over everything that the store lacks. No other write may begin before {@link #onWritten}. */
    StoreWrite beginWrite(RaftHardState hardState) {
        int first = (int) (Math.max(handedIndex, snapshotIndex()) - baseIndex);
        StoreWrite write = new StoreWrite(
                hardState,
                isSnapshotUnwritten ? Optional.of(snapshot) : Optional.empty(),
                entries.subList(first, entries.size()),
                lastIndex());
        handedIndex = lastIndex();
        isSnapshotUnwritten = false;
        return write;
    }

    void onWritten() {
        syncedIndex = handedIndex;
    }

    private void append(RaftEntry entry) {
        check(entry.getIndex() == lastIndex() + 1, "the Raft log has no gap", entry.getIndex());
        checkAtMost("lastTerm", lastTerm(), "the appended term", entry.getTerm(), "Raft log");
        entries.add(entry);
        if (entry.hasVoters()) {
            votersByIndex.put(entry.getIndex(), Voters.of(entry.getVoters()));
        }
    }

    private void truncateAfter(long index) {
        checkAtMost("commitIndex", commitIndex, "the truncation point", index, "Raft log");
        entries.subList((int) (index - baseIndex), entries.size()).clear();
        votersByIndex.tailMap(index, false).clear();
        handedIndex = Math.min(handedIndex, index);
        syncedIndex = Math.min(syncedIndex, index);
    }

    private void restartFrom(RaftSnapshot start) {
        snapshot = start;
        baseIndex = start.getHeader().getIndex();
        baseTerm = start.getHeader().getTerm();
        commitIndex = baseIndex;
        entries.clear();
        votersByIndex.clear();
        votersByIndex.put(baseIndex, Voters.of(start.getHeader().getVoters()));
    }
}
