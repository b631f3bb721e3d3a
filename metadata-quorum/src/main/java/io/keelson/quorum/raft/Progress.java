package io.keelson.quorum.raft;

import static io.keelson.model.Invariant.checkAtMost;

import io.keelson.proto.peer.v1.MemberStatus;
import io.keelson.proto.peer.v1.RaftAppend;
import io.keelson.proto.peer.v1.RaftAppendAck;
import io.keelson.proto.peer.v1.RaftAppendRejection;
import io.keelson.proto.peer.v1.RaftEntry;
import io.keelson.proto.peer.v1.RaftMessage;
import io.keelson.proto.peer.v1.RaftSnapshotAck;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A leader's replication to one member. It is streaming entries ahead of their acknowledgements, or probing with empty
 * appends for the point where the two logs agree, or uploading a snapshot. Nothing is resent on a timer: a heartbeat
 * names the last entry sent, so a member that has missed one rejects it.
 *
 * <p>Always {@code syncedIndex < nextIndex <= lastIndex + 1}.
 */
final class Progress {
    private static final int MAX_APPEND_BYTES = 1 << 20;
    private static final int MAX_BYTES_IN_FLIGHT = 4 << 20;
    private static final int MAX_APPENDS_IN_FLIGHT = 64;

    private record InFlight(long lastIndex, long sizeBytes) {}

    private final Member member;
    private final RaftLog log;
    private final Post post;
    private final long catchUpIndex;
    private final Deque<InFlight> inFlight = new ArrayDeque<>();
    private long bytesInFlight;
    private long nextIndex;
    private long syncedIndex;
    private long sentCommitIndex;
    private long acknowledgedRound;
    private long lastHeardMillis;
    private OptionalLong caughtUpMillis = OptionalLong.empty();
    private boolean isProbing;
    private boolean isHeartbeatDue = true;
    private @Nullable SnapshotUpload upload;

    /** Starts by supposing that the member has the whole log. */
    Progress(Member member, RaftLog log, Post post, long nowMillis) {
        this.member = member;
        this.log = log;
        this.post = post;
        this.catchUpIndex = log.lastIndex();
        this.nextIndex = log.lastIndex() + 1;
        this.lastHeardMillis = nowMillis;
    }

    Member member() {
        return member;
    }

    long syncedIndex() {
        return syncedIndex;
    }

    long acknowledgedRound() {
        return acknowledgedRound;
    }

    long lastHeardMillis() {
        return lastHeardMillis;
    }

    /**
     * Whether the member has synced the log as it stood when the leader met it. It must also hold the latest change of
     * voters, so that a late acknowledgement from a lost store cannot unseat that store's successor.
     */
    boolean hasCaughtUp() {
        return syncedIndex >= Math.max(catchUpIndex, log.lastVoterChangeIndex());
    }

    MemberStatus describe(long nowMillis) {
        MemberStatus.Builder status = MemberStatus.newBuilder()
                .setMember(member.toProto())
                .setVoter(log.voters().contains(member));
        if (acknowledgedRound > 0) {
            status.setSyncedIndex(syncedIndex).setSilentMillis(nowMillis - lastHeardMillis);
        }
        caughtUpMillis.ifPresent(thenMillis -> status.setBehindMillis(nowMillis - thenMillis));
        return status.build();
    }

    /** Makes the next {@link #send} send something, even if there is no news. */
    void requestHeartbeat() {
        isHeartbeatDue = true;
    }

    /** Sends the entries that the window has room for, and any news of the commit index. */
    void send(long round) {
        if (nextIndex <= log.baseIndex()) {
            sendSnapshotHeartbeat(round);
            return;
        }
        while (!isProbing
                && nextIndex <= log.lastIndex()
                && bytesInFlight < MAX_BYTES_IN_FLIGHT
                && inFlight.size() < MAX_APPENDS_IN_FLIGHT) {
            sendEntries(round);
        }
        if (isHeartbeatDue || (!isProbing && sentCommitIndex < log.commitIndex())) {
            transmit(emptyAppend(round));
        }
    }

    void onAck(RaftAppendAck ack, long nowMillis) {
        heard(ack.getRound(), nowMillis);
        checkAtMost("matchedIndex", ack.getMatchedIndex(), "the leader's lastIndex", log.lastIndex(), member);
        syncedIndex = Math.max(syncedIndex, ack.getSyncedIndex());
        if (syncedIndex == log.lastIndex()) {
            caughtUpMillis = OptionalLong.of(nowMillis);
        }
        while (!inFlight.isEmpty() && inFlight.getFirst().lastIndex() <= syncedIndex) {
            bytesInFlight -= inFlight.removeFirst().sizeBytes();
        }
        if (ack.getMatchedIndex() >= nextIndex - 1) {
            nextIndex = ack.getMatchedIndex() + 1;
            isProbing = false;
        }
        if (upload != null && (nextIndex > upload.index() || nextIndex > log.baseIndex())) {
            upload = null;
        }
    }

    void onRejection(RaftAppendRejection rejection, long nowMillis) {
        long rejected = rejection.getPreviousIndex();
        if (rejected <= syncedIndex && rejection.getRound() > acknowledgedRound) {
            // This is its latest word, so it has forgotten what it acknowledged, as a store from a backup has.
            syncedIndex = 0;
        }
        heard(rejection.getRound(), nowMillis);
        if (upload != null || rejected <= syncedIndex || (isProbing && rejected != nextIndex - 1)) {
            return; // It answers an append that has been superseded.
        }
        nextIndex =
                Math.max(syncedIndex, log.lastPossibleAgreement(rejection.getHintIndex(), rejection.getHintTerm())) + 1;
        isProbing = true;
        isHeartbeatDue = true;
        inFlight.clear();
        bytesInFlight = 0;
    }

    void onSnapshotAck(RaftSnapshotAck ack, long round, long nowMillis) {
        heard(ack.getRound(), nowMillis);
        if (upload != null) {
            upload.next(ack, round)
                    .ifPresent(
                            chunk -> post.send(member, RaftMessage.newBuilder().setSnapshotChunk(chunk)));
        }
    }

    private void heard(long round, long nowMillis) {
        acknowledgedRound = Math.max(acknowledgedRound, round);
        lastHeardMillis = nowMillis;
    }

    private void sendSnapshotHeartbeat(long round) {
        if (upload == null || isHeartbeatDue) {
            // A member that has been away gets the snapshot that is the latest on its return.
            if (upload == null || !upload.hasBegun()) {
                upload = new SnapshotUpload(log.snapshot());
            }
            isHeartbeatDue = false;
            post.send(member, RaftMessage.newBuilder().setSnapshotChunk(upload.heartbeat(round)));
        }
    }

    private void sendEntries(long round) {
        RaftAppend.Builder append = emptyAppend(round);
        long sizeBytes = 0;
        do {
            RaftEntry entry = log.entryAt(nextIndex++);
            append.addEntries(entry);
            sizeBytes += entry.getSerializedSize();
        } while (nextIndex <= log.lastIndex()
                && sizeBytes + log.entryAt(nextIndex).getSerializedSize() <= MAX_APPEND_BYTES);
        inFlight.add(new InFlight(nextIndex - 1, sizeBytes));
        bytesInFlight += sizeBytes;
        sentCommitIndex = log.commitIndex();
        post.send(member, RaftMessage.newBuilder().setAppend(append));
    }

    private RaftAppend.Builder emptyAppend(long round) {
        return RaftAppend.newBuilder()
                .setPreviousIndex(nextIndex - 1)
                .setPreviousTerm(log.termAt(nextIndex - 1))
                .setCommitIndex(log.commitIndex())
                .setRound(round);
    }

    private void transmit(RaftAppend.Builder heartbeat) {
        isHeartbeatDue = false;
        sentCommitIndex = log.commitIndex();
        post.send(member, RaftMessage.newBuilder().setAppend(heartbeat));
    }
}
