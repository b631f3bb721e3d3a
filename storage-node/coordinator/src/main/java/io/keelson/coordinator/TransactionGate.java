package io.keelson.coordinator;

import io.keelson.batch.RecordBatch;
import io.keelson.coordinator.journal.CoordinatorHost;
import io.keelson.model.Answer;
import io.keelson.model.Authorship;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.peer.v1.Verdict;
import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.replication.log.Sequencing;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Holds a transaction's first writes to a partition until its coordinator has durably taken that partition in, so that
 * no transaction is ever open where no marker will come. Owned by a data loop.
 */
final class TransactionGate {
    private static final Refusal ENDED = new Refusal(
            ErrorCode.TRANSACTION_ENDED,
            "The transaction ended before this write arrived. Abort it, and begin another.");

    /** A partition that is led here. Two are equal only within one epoch of its leader. */
    interface Destination {
        PartitionId id();

        boolean isOpen(long producerId, int epoch);

        void append(RecordBatch batch, Sequencing sequencing, Consumer<Answer<Long>> done);
    }

    private record Entrance(Destination destination, long producerId, int producerEpoch) {}

    private record Write(RecordBatch batch, Sequencing sequencing, Consumer<Answer<Long>> done) {}

    private final CoordinatorHost host;
    private final Map<Entrance, List<Write>> waiting = new HashMap<>();

    TransactionGate(CoordinatorHost host) {
        this.host = host;
    }

    /** Appends a transactional batch, after those of its transaction that came before. */
    void append(Destination destination, Authorship author, RecordBatch batch, Acks acks, Consumer<Answer<Long>> done) {
        try {
            CallRules.requireTransactional(author.transactionalId(), batch, acks);
        } catch (RefusedException invalid) {
            done.accept(Answer.refused(invalid.refusal()));
            return;
        }
        Entrance entrance = new Entrance(destination, batch.producerId(), batch.producerEpoch());
        List<Write> queue = waiting.get(entrance);
        Write write =
                new Write(batch, author.enlistsItself() ? Sequencing.CONTINUOUS : Sequencing.PER_TRANSACTION, done);
        if (queue != null) {
            queue.add(write);
        } else if (destination.isOpen(batch.producerId(), batch.producerEpoch())) {
            destination.append(batch, write.sequencing, done);
        } else {
            enlist(entrance, author, write);
        }
    }

    /**
     * The coordinator's consent may be on its way still. A marker that keeps the epoch does not fence those writes, and
     * one that raises it does so only for as long as the partition remembers the producer.
     */
    void onVerdict(Destination destination, Verdict verdict) {
        release(new Entrance(destination, verdict.getProducerId(), verdict.getProducerEpoch()), Optional.of(ENDED));
    }

    private void enlist(Entrance entrance, Authorship author, Write first) {
        List<Write> queue = new ArrayList<>(List.of(first));
        waiting.put(entrance, queue);
        TransactionRef transaction = TransactionRef.newBuilder()
                .setTransactionalId(author.transactionalId())
                .setProducerId(entrance.producerId)
                .setProducerEpoch(entrance.producerEpoch)
                .build();
        host.enlist(transaction, entrance.destination.id(), author.enlistsItself(), answer -> {
            // Otherwise a verdict has emptied it, and any writes that wait now are not the ones that this answers.
            if (!queue.isEmpty()) {
                answer.handle(
                        serial -> release(entrance, Optional.empty()),
                        refusal -> release(entrance, Optional.of(refusal)));
            }
        });
    }

    private void release(Entrance entrance, Optional<Refusal> refusal) {
        List<Write> queue = waiting.remove(entrance);
        if (queue != null) {
            for (Write write : queue) {
                refusal.ifPresentOrElse(
                        cause -> write.done.accept(Answer.refused(cause)),
                        () -> entrance.destination.append(write.batch, write.sequencing, write.done));
            }
            queue.clear();
        }
    }
}
