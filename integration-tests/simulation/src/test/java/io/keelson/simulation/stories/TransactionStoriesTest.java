package io.keelson.simulation.stories;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.RecordBatch;
import io.keelson.model.InternalTopic;
import io.keelson.proto.v1.EndTransactionResponse;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.ProduceResult;
import io.keelson.proto.v1.TransactionRef;
import io.keelson.simulation.ClusterShape;
import io.keelson.simulation.Machine;
import io.keelson.simulation.SimulatedCluster;
import io.keelson.simulation.SimulatedPartition;
import io.keelson.simulation.SimulatedProducer;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Requests come late or twice, and coordinators and replicas are away at the worst moment. */
class TransactionStoriesTest {
    private final SimulatedCluster cluster = SimulatedCluster.started(
            7,
            ClusterShape.separate(1, 3)
                    .with("offsets.topic.num.partitions", 1)
                    .with("transaction.state.log.num.partitions", 1)
                    .with("log.cleaner.backoff.ms", 100));
    private final SimulatedPartition debits = cluster.createPartition("debits", 3, 2);
    private final SimulatedProducer teller = new SimulatedProducer(cluster, "teller");
    private final TransactionRef first = teller.first();

    @Test
    void aWriteThatArrivesAfterItsAbortOpensNoTransaction() {
        SimulatedPartition credits = cluster.createPartition("credits", 3, 2);
        write(first, debits, "aborted");
        teller.end(first, false);

        assertThat(teller.write(first, credits, "late").getFailure().getCode()).isEqualTo(ErrorCode.TRANSACTION_ENDED);
        assertThat(teller.write(first, debits, "late").hasFailure()).isTrue();

        for (SimulatedPartition partition : List.of(debits, credits)) {
            partition.produceAndAwaitAck("plain");
            assertThat(partition.readCommitted()).containsExactly("plain");
        }
    }

    @Test
    void aLateCopyOfACommitRepeatsItsAnswerAndLeavesTheNextTransactionOpen() {
        write(first, debits, "committed");
        EndTransactionResponse answer = teller.end(first, true);
        write(answer.getNext(), debits, "half written");

        assertThat(teller.end(first, true)).isEqualTo(answer);
        assertThat(debits.readCommitted()).containsExactly("committed");

        assertThat(teller.end(answer.getNext(), false).getCommitted()).isFalse();
        debits.produceAndAwaitAck("plain");
        assertThat(debits.readCommitted()).containsExactly("committed", "plain");
    }

    @Test
    void theNextCoordinatorFinishesACommitThatOnlySomePartitionsHaveHeardOf() {
        Machine coordinator = coordinatorOf(InternalTopic.TRANSACTIONS);
        SimulatedPartition credits = IntStream.range(0, 10)
                .mapToObj(index -> cluster.createPartition("credits" + index, 1, 1))
                .filter(partition -> partition.leader() != coordinator)
                .findFirst()
                .orElseThrow();
        Machine absent = credits.leader();
        write(first, debits, "debit");
        write(first, credits, "credit");

        absent.kill();
        EndTransactionResponse answer = teller.end(first, true);
        cluster.runUntilSeen(
                "the debit has its marker", () -> debits.readCommitted().contains("debit"));
        assertThat(credits.storedOn(absent).batches()).noneMatch(RecordBatch::isMarker);
        coordinator.kill();
        absent.start();

        cluster.runUntilSeen(
                "the credit has its marker",
                () -> credits.storedOn(absent).batches().stream().anyMatch(RecordBatch::isMarker));
        assertThat(teller.end(first, false)).isEqualTo(answer);
        assertThat(credits.readCommitted()).containsExactly("credit");
    }

    @Test
    void anOffsetInAnOpenTransactionKeepsTheNextOwnerWaitingAcrossAFailover() {
        teller.sendOffset(first, "tellers", debits, 5);
        TransactionRef second = teller.end(first, true).getNext();
        teller.sendOffset(second, "tellers", debits, 9);

        coordinatorOf(InternalTopic.GROUPS).kill();
        assertThat(teller.fetchOffset("tellers", debits).getFailure().getCode()).isEqualTo(ErrorCode.OFFSETS_PENDING);

        teller.end(second, true);
        cluster.runUntilSeen(
                "no offset is pending",
                () -> !teller.fetchOffset("tellers", debits).hasFailure());
        assertThat(teller.fetchOffset("tellers", debits).getOffsets(0).getOffset())
                .isEqualTo(9);
    }

    @Test
    void aReplicaThatIsAwayWhileAnAbortIsCompactedStillLearnsOfIt() {
        SimulatedPartition balances = cluster.createPartition(
                "balances", 3, 2, Map.of("cleanup.policy", "compact", "delete.retention.ms", "100"));
        Machine absent = balances.followers().stream()
                .filter(node -> node != coordinatorOf(InternalTopic.TRANSACTIONS))
                .findFirst()
                .orElseThrow();
        write(first, balances, "aborted");

        absent.kill();
        TransactionRef second = teller.end(first, false).getNext();
        write(second, balances, "committed");
        teller.end(second, true);
        balances.compact();
        cluster.runFor(5000);
        balances.compact();
        assertThat(balances.storedOn(balances.leader()).keyedRecords()).noneMatch(record -> record.contains("aborted"));
        absent.start();

        balances.handOverTo(absent);
        assertThat(balances.readCommitted()).containsExactly("committed");
    }

    private void write(TransactionRef transaction, SimulatedPartition partition, String text) {
        ProduceResult result = teller.write(transaction, partition, text);
        assertThat(result.hasBaseOffset()).as("%s", result).isTrue();
    }

    private Machine coordinatorOf(InternalTopic topic) {
        return cluster.partition(topic.topicName(), 0).leader();
    }
}
