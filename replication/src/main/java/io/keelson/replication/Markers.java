package io.keelson.replication;

import io.keelson.model.Answer;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.Verdict;
import io.keelson.proto.v1.OpenTransaction;
import io.keelson.replication.log.OpenTransactions;
import io.keelson.replication.log.ProducerStatus;
import io.keelson.replication.log.ReplicaLog;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.LongSupplier;

/** A leader's part in transactions: it says which are open in its log, and ends them. Use it within one turn. */
public final class Markers {
    private static final int MAX_DESCRIBED = 16;

    private final Leader leader;
    private final ReplicaLog log;
    private final LongSupplier wallClock;

    Markers(Leader leader, ReplicaLog log, LongSupplier wallClock) {
        this.leader = leader;
        this.log = log;
        this.wallClock = wallClock;
    }

    public boolean isOpen(long producerId, int epoch) {
        return transactions()
                .of(producerId)
                .filter(open -> open.epoch() == epoch)
                .isPresent();
    }

    public boolean hasEnded(Verdict verdict) {
        return log.producers().hasEnded(verdict);
    }

    /**
     * Answers once the transaction's marker is committed. It writes one even if the transaction has no record here,
     * since its first may still be on the way.
     */
    public void end(Verdict verdict, Consumer<Answer<Long>> done) {
        if (!hasEnded(verdict)) {
            Optional<Refusal> objection = leader.objectionToOwnWrite();
            if (objection.isPresent()) {
                done.accept(Answer.refused(objection.get()));
                return;
            }
            leader.appendOwn(transactions().markerFor(verdict, log.endOffset()).toBatch(wallClock.getAsLong()));
        }
        leader.whenCommitted(done);
    }

    public List<ProducerStatus> describeProducers() {
        return log.producers().describe();
    }

    /** The oldest few. */
    public List<OpenTransaction> describe() {
        return transactions().stream()
                .limit(MAX_DESCRIBED)
                .map(open -> OpenTransaction.newBuilder()
                        .setProducerId(open.producerId())
                        .setProducerEpoch(open.epoch())
                        .setFirstOffset(open.firstOffset())
                        .setAgeMillis(ageMillisOf(open))
                        .build())
                .toList();
    }

    /** The age of the oldest that is open. */
    OptionalLong oldestMillis() {
        return transactions().stream().mapToLong(this::ageMillisOf).findFirst();
    }

    private long ageMillisOf(OpenTransactions.Open open) {
        return Math.max(0, wallClock.getAsLong() - open.startMillis());
    }

    private OpenTransactions transactions() {
        return log.producers().transactions();
    }
}
