package io.keelson.replication;

import com.codahale.metrics.Meter;
import io.keelson.batch.RecordBatch;
import io.keelson.model.RefusedException;
import io.keelson.proto.peer.v1.Append;
import io.keelson.proto.peer.v1.CleanupReport;
import io.keelson.proto.peer.v1.FollowerMessage;
import io.keelson.proto.peer.v1.Round;
import io.keelson.replication.log.ReplicaLog;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One round of following one partition's leader. Owned by the partition's loop.
 *
 * <p>Invariant: until the leader's first append shows that it has found this log to be a prefix of its own, nothing is
 * acknowledged and its high watermark is not adopted. After that, only what is synced is acknowledged.
 */
final class Follower {
    private static final Logger LOG = LoggerFactory.getLogger(Follower.class);

    private final String name;
    private final ReplicaLog log;
    private final Upstream upstream;
    private final Round round;
    private final Meter bytesIn;
    private boolean matched;
    private long leaderHighWatermark;
    private long acknowledgedOffset = -1;
    private @Nullable CleanupReport reported;

    Follower(String name, ReplicaLog log, Upstream upstream, Round round, Meter bytesIn) {
        this.name = name;
        this.log = log;
        this.upstream = upstream;
        this.round = round;
        this.bytesIn = bytesIn;
    }

    Round round() {
        return round;
    }

    void reportPosition() {
        upstream.send(reply().setPosition(log.epochs().positionAt(log.endOffset()))
                .setBaseline(log.baseline().getPosition())
                .addAllLosses(log.epochs().losses()));
    }

    /** Appends all of it or none, and says whether the round can go on. */
    boolean onAppend(Append append) {
        List<RecordBatch> batches = new ArrayList<>();
        try {
            append.getBatchesList().forEach(bytes -> batches.addAll(RecordBatch.split(bytes)));
        } catch (RefusedException malformed) {
            return reject("bytes that are not whole batches");
        }
        if (append.getExpectedEndOffset() != log.endOffset() || !continueTheLog(batches)) {
            return reject("batches that are damaged, or do not follow offset " + log.endOffset());
        }
        for (RecordBatch batch : batches) {
            log.append(batch, append.getAppendTimeMillis());
            bytesIn.mark(batch.sizeBytes());
        }
        heed(append);
        return true;
    }

    /** Takes all but the batches from an append that starts at or before the end of this log. */
    void heed(Append append) {
        matched = true;
        leaderHighWatermark = append.getHighWatermark();
        onSynced();
        if (append.hasOrders()) {
            log.cleanup().obey(append.getOrders());
        }
        if (reported == null) {
            onCleaned();
        }
    }

    void onCleaned() {
        CleanupReport report = CleanupReport.newBuilder()
                .setStartOffset(log.startOffset())
                .setCompactedEndOffset(log.cleanup().compactedEndOffset())
                .build();
        if (matched && !report.equals(reported)) {
            reported = report;
            upstream.send(reply().setCleanup(report));
        }
    }

    void onSynced() {
        if (!matched) {
            return;
        }
        long committedHere = Math.min(leaderHighWatermark, log.syncedEndOffset());
        if (committedHere > log.highWatermark()) {
            log.advanceHighWatermark(committedHere);
        }
        if (log.syncedEndOffset() > acknowledgedOffset) {
            acknowledgedOffset = log.syncedEndOffset();
            upstream.send(reply().setSyncedEndOffset(acknowledgedOffset));
        }
    }

    /** Tells the leader that this round is over, so that it neither waits for it nor takes it as a sign of support. */
    void abandon() {
        upstream.send(reply().setAbandoned(true));
    }

    /** Ends the round too, and tells the leader not to wait for this replica. */
    void reportNoSpace() {
        upstream.send(reply().setOutOfSpace(true));
    }

    private boolean continueTheLog(List<RecordBatch> batches) {
        long endOffset = log.endOffset();
        int epoch = log.epochs().lastEpoch();
        for (RecordBatch batch : batches) {
            if (batch.baseOffset() != endOffset
                    || batch.leaderEpoch() < epoch
                    || batch.leaderEpoch() > round.getLeaderEpoch()
                    || !batch.checksumMatches()) {
                return false;
            }
            endOffset = batch.endOffset();
            epoch = batch.leaderEpoch();
        }
        return true;
    }

    private boolean reject(String what) {
        LOG.warn("{}: node {} sent {}; asking it to start over", name, upstream.leaderId(), what);
        return false;
    }

    private FollowerMessage.Builder reply() {
        return FollowerMessage.newBuilder().setRound(round);
    }
}
