package io.keelson.coordinator;

import static java.util.Objects.requireNonNull;

import io.keelson.batch.RecordBatch;
import io.keelson.coordinator.journal.CoordinatorHost;
import io.keelson.model.Answer;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.replication.Leader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Holds a transaction's first writes to a partition until its coordinator has durably taken that partition in, so that
 * no transaction is ever open where no marker will come. If it ends meanwhile, its marker fences the writes. Owned by a
 * data loop.
 */
public final class TransactionGate {
    private record Entrance(Leader leader, long producerId, short producerEpoch) {}

    private record Write(RecordBatch batch, Consumer<Answer<Long>> done) {}

    private final CoordinatorHost host;
    private final Map<Entrance, List<Write>> waiting = new HashMap<>();

    public TransactionGate(CoordinatorHost host) {
        this.host = host;
    }

    /** Appends a transactional batch, after those of its transaction that came before. */
    public void append(
            PartitionId partition,
            Leader leader,
            String transactionalId,
            RecordBatch batch,
            Acks acks,
            Consumer<Answer<Long>> done) {
        try {
            CallRules.requireTransactional(transactionalId, batch, acks);
        } catch (RefusedException invalid) {
            done.accept(Answer.refused(invalid.refusal()));
            return;
        }
        Entrance entrance = new Entrance(leader, batch.producerId(), batch.producerEpoch());
        List<Write> queue = waiting.get(entrance);
        if (queue != null) {
            queue.add(new Write(batch, done));
        } else if (leader.markers().isOpen(batch.producerId(), batch.producerEpoch())) {
            leader.append(batch, Acks.ACKS_ALL, done);
        } else {
            waiting.put(entrance, new ArrayList<>(List.of(new Write(batch, done))));
            TransactionRef transaction = TransactionRef.newBuilder()
                    .setTransactionalId(transactionalId)
                    .setProducerId(batch.producerId())
                    .setProducerEpoch(batch.producerEpoch())
                    .build();
            host.enlist(transaction, partition, refusal -> open(entrance, refusal));
        }
    }

    private void open(Entrance entrance, Optional<Refusal> refusal) {
        for (Write write : requireNonNull(waiting.remove(entrance))) {
            refusal.ifPresentOrElse(
                    cause -> write.done.accept(Answer.refused(cause)),
                    () -> entrance.leader.append(write.batch, Acks.ACKS_ALL, write.done));
        }
    }
}
