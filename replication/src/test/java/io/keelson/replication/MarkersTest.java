package io.keelson.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.proto.peer.v1.Verdict;
import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Isolation;
import io.keelson.replication.log.Admission;
import io.keelson.replication.log.ProducerTable;
import io.keelson.replication.log.Sequencing;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

class MarkersTest extends Story {
    private static final long PRODUCER = 7;

    @Test
    void aTransactionHoldsReadersBackUntilItsMarkerIsCommitted() {
        orders.write("before");
        write(0, 0, "paid");
        orders.write("after");
        AtomicBoolean woke = new AtomicBoolean();
        stable().watch(1, () -> woke.set(true));
        orders.logOn(c).stall(FakeLog.Job.SYNC);

        Write ended = end(0, true);
        assertThat(ended.isWaiting()).isTrue();
        assertThat(woke).isFalse();
        assertThat(readFrom(0)).containsExactly("before");
        assertThat(readFrom(1)).isEmpty();

        orders.commitIsr(a, b);
        assertThat(ended.offset()).isEqualTo(4);
        assertThat(woke).isTrue();
        assertThat(readFrom(0)).containsExactly("before", "paid", "after");
    }

    @Test
    void aNewLeaderKnowsWhatIsOpenAndForHowLong() {
        write(0, 0, "paid");
        loop.advance(5000);
        orders.elect(b, a, c);

        assertThat(stable().endOffset()).isZero();
        assertThat(a.ownerOf(orders.id).oldestTransactionMillis()).isZero();
        loop.advance(5000);
        assertThat(b.ownerOf(orders.id).oldestTransactionMillis()).isGreaterThan(5000);
        end(0, true);
        assertThat(b.ownerOf(orders.id).oldestTransactionMillis()).isZero();
    }

    @Test
    void aLateVerdictWritesNothingAndLeavesTheNextTransactionOpen() {
        write(0, 0, "paid");
        end(0, true);
        write(1, 0, "shipped");
        orders.elect(b, a, c);

        assertThat(end(0, true).offset()).isEqualTo(3);
        assertThat(stable().endOffset()).isEqualTo(2);
    }

    @Test
    void whereTheEpochIsKeptTheSerialTellsALateVerdictFromTheNextEvenOnANewLeader() {
        write(0, 0, "paid");
        end(verdict(0, true).setSerial(1));
        write(0, 1, "shipped");
        orders.elect(b, a, c);

        assertThat(end(verdict(0, true).setSerial(1)).offset()).isEqualTo(3);
        assertThat(stable().endOffset()).isEqualTo(2);
        assertThat(end(verdict(0, true).setSerial(2)).offset()).isEqualTo(4);
        assertThat(readFrom(0)).containsExactly("paid", "shipped");
        assertThat(ProducerTable.decode(orders.logOn(c).producers().encode(), 1000)
                        .hasEnded(verdict(0, true).setSerial(2).build()))
                .isTrue();
    }

    @Test
    void aMarkerFencesTheWritesThatItOvertookEvenTheFirst() {
        end(0, false);

        assertThat(write(0, 0, "late").error()).isEqualTo(ErrorCode.TRANSACTION_ENDED);
        assertThat(write(1, 1, "second of the next").error()).isEqualTo(ErrorCode.OUT_OF_ORDER_SEQUENCE);
        assertThat(write(1, 0, "first of the next").offset()).isOne();
    }

    @Test
    void aProducerWritesNothingElseWhileItsTransactionIsOpen() {
        write(0, 0, "paid");

        assertThat(write(1, 0, "next").error()).isEqualTo(ErrorCode.TRANSACTION_ENDED);
        assertThat(orders.write(a, Batches.fromProducer(PRODUCER, 1, "plain"), Acks.ACKS_ALL)
                        .error())
                .isEqualTo(ErrorCode.INVALID_BATCH);
    }

    @Test
    void aTrimStopsAtAnOpenTransaction() {
        orders.write("before");
        write(0, 0, "paid");
        Write trim = new Write();

        orders.leaderOn(a).steward().trim(2, trim);

        assertThat(trim.error()).isEqualTo(ErrorCode.OFFSET_OUT_OF_RANGE);
    }

    @Test
    void aProducerWithATransactionOpenNeverExpires() {
        ProducerTable table = new ProducerTable(1000);
        table.apply(batch(0, 0, "paid"), 0);
        RecordBatch later = Batches.fromProducer(8, 0, "much later");
        later.stamp(1, 0);
        table.apply(later, 1_000_000);

        assertThat(ProducerTable.decode(table.encode(), 1000)
                        .admit(batch(0, 1, "shipped"), Sequencing.CONTINUOUS, 10, 1_000_000))
                .isEqualTo(Admission.APPEND);
    }

    private static RecordBatch batch(int epoch, int sequence, String value) {
        RecordBatch batch = Batches.builderOf(value).build(Compression.NONE, PRODUCER, (short) epoch, sequence);
        batch.stampTransactional();
        return batch;
    }

    private Write write(int epoch, int sequence, String value) {
        return orders.write(orders.leader, batch(epoch, sequence, value), Acks.ACKS_ALL);
    }

    private static Verdict.Builder verdict(int epoch, boolean commits) {
        return Verdict.newBuilder()
                .setProducerId(PRODUCER)
                .setProducerEpoch(epoch)
                .setCommit(commits);
    }

    private Write end(int epoch, boolean commits) {
        return end(verdict(epoch, commits));
    }

    private Write end(Verdict.Builder verdict) {
        Write ended = new Write();
        orders.leaderOn(orders.leader).markers().end(verdict.build(), ended);
        aMomentPasses();
        return ended;
    }

    private CommittedLog stable() {
        return orders.leaderOn(orders.leader).committed(Isolation.READ_COMMITTED);
    }

    private List<String> readFrom(long offset) {
        List<Fetched> answers = new ArrayList<>();
        stable().read(offset, OptionalInt.empty(), 1 << 20, answers::add);
        aMomentPasses();
        return Batches.valuesOf(answers.get(0).slice().batches());
    }
}
