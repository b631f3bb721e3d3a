package io.keelson.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.batch.RecordBatch;
import io.keelson.model.Answer;
import io.keelson.model.Authorship;
import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.replication.log.Sequencing;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

class TransactionGateTest extends Stage {
    private final TransactionGate gate = new TransactionGate(host);
    private final TransactionRef transaction = init(1);
    private final List<String> appended = new ArrayList<>();
    private final List<ErrorCode> refusals = new ArrayList<>();

    /** It forgets a producer as soon as its transaction ends, so nothing but the gate stops a late write. */
    private final TransactionGate.Destination partition = new TransactionGate.Destination() {
        @Override
        public PartitionId id() {
            return orders(0);
        }

        @Override
        public boolean isOpen(long producerId, int epoch) {
            return !appended.isEmpty();
        }

        @Override
        public void append(RecordBatch batch, Sequencing sequencing, Consumer<Answer<Long>> done) {
            appended.addAll(Batches.valuesOf(List.of(batch)));
        }
    };

    @Test
    void writesWaitInOrderUntilThePartitionIsDurablyEnlistedAndLaterOnesDoNot() {
        transactions.ledger.hold();
        write("a", Acks.ACKS_ALL);
        write("b", Acks.ACKS_ALL);
        assertThat(appended).isEmpty();
        transactions.ledger.release();
        loop.settle();

        transactions.ledger.hold();
        write("c", Acks.ACKS_ALL);

        assertThat(appended).containsExactly("a", "b", "c");
    }

    @Test
    void aConsentThatTheVerdictHasOvertakenAdmitsNoWrite() {
        host.delayRepliesTo(LeaderCall::hasEnlist);
        write("a", Acks.ACKS_ALL);
        end(transaction, false);
        gate.onVerdict(partition, host.verdicts.get(0).getVerdict());
        write("a", Acks.ACKS_ALL);

        host.releaseReplies();
        loop.settle();

        assertThat(appended).isEmpty();
        assertThat(refusals).containsExactly(ErrorCode.TRANSACTION_ENDED, ErrorCode.TRANSACTION_ENDED);
    }

    @Test
    void aWriteThatDoesNotWaitForEveryReplicaOrThatNoCoordinatorVouchesForIsRefused() {
        write("a", Acks.ACKS_LEADER);
        host.leaderless.add(transactions.partition);
        write("b", Acks.ACKS_ALL);

        assertThat(appended).isEmpty();
        assertThat(refusals).containsExactly(ErrorCode.INVALID_REQUEST, ErrorCode.COORDINATOR_UNAVAILABLE);
    }

    private void write(String value, Acks acks) {
        RecordBatch batch = Batches.fromProducer(transaction.getProducerId(), 0, value);
        batch.stampTransactional();
        gate.append(
                partition,
                new Authorship(ID, false),
                batch,
                acks,
                answer -> answer.handle(offset -> {}, refusal -> refusals.add(refusal.code())));
        loop.settle();
    }
}
