package io.keelson.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.batch.EmptyBatches;
import io.keelson.batch.RecordBatch;
import io.keelson.model.Limits;
import io.keelson.replication.log.LogFault;
import java.util.List;
import org.junit.jupiter.api.Test;

class SalvagedLogTest extends Story {
    @Test
    void followersGiveUpTheRecordsThatASalvagedLeaderLacksAndOnlyOnce() {
        salvageA();
        orders.elect(a);
        orders.elect(a, b, c);

        assertThat(orders.logOn(b).values()).containsExactly("paid", "refunded");
        assertThat(orders.logOn(b).epochs()).isEqualTo(orders.logOn(a).epochs());

        orders.logOn(c).stall(FakeLog.Job.TRUNCATE);
        orders.elect(b, a, c);
        assertThat(orders.write("next").offset()).isEqualTo(3);
    }

    @Test
    void salvagedFollowerGetsItsLostRecordsBackFromAnIntactLeader() {
        salvageA();
        orders.elect(b, c);

        assertThat(orders.logOn(a).values()).containsExactly("paid", "shipped", "refunded");
        assertThat(orders.logOn(a).epochs().losses()).isEmpty();
    }

    @Test
    void salvagedLogIsTakenIntoUseWithNoLeaderButOnlyOnceTheControllerHasBarredIt() {
        a.ownerOf(orders.id).fail(orders.id, new LogFault(LogFault.Kind.SALVAGED, "x".repeat(1000) + " end"));
        aMomentPasses();
        assertThat(orders.requestsOf(a).get(0).getReportDamage().getDescription())
                .hasSizeLessThanOrEqualTo(Limits.MAX_DAMAGE_CHARS)
                .endsWith("end");
        assertThat(a.replaced).isEmpty();

        orders.elect();
        assertThat(a.replaced).containsExactly(orders.id);
        assertThat(orders.wishesOf(a)).containsExactly("REPORT_LOG");
    }

    /** All hold three records of one epoch, except that A has a loss for the second. Nobody leads. */
    private void salvageA() {
        List.of("paid", "shipped", "refunded").forEach(orders::write);
        orders.elect();
        FakeLog salvaged = new FakeLog(loop);
        a.logs.put(orders.id, salvaged);
        a.ownerOf(orders.id).attach(orders.id, salvaged);
        for (RecordBatch batch : List.of(Batches.of("paid"), EmptyBatches.loss(1), Batches.of("refunded"))) {
            batch.stamp(salvaged.endOffset(), 0);
            salvaged.append(batch, 0);
        }
        aMomentPasses();
    }
}
