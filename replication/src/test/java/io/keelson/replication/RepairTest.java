package io.keelson.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.v1.ErrorCode;
import io.keelson.replication.FakeLog.Job;
import org.junit.jupiter.api.Test;

class RepairTest extends Story {
    @Test
    void faultyLogIsReplacedOnlyInALaterEpochThatHasALeader() {
        orders.write("paid");
        orders.logOn(c).fail();
        orders.commitIsr(a, b);
        assertThat(orders.wishesOf(c)).containsExactly("REPORT_DAMAGE");

        orders.elect();
        assertThat(orders.wishesOf(c)).isEmpty();
        assertThat(c.replaced).isEmpty();

        orders.elect(a, b);
        assertThat(c.replaced).containsExactly(orders.id);
        assertThat(orders.logOn(c).values()).containsExactly("paid");
        assertThat(c.backInSync).isEmpty();

        orders.commitIsr(a, b, c);
        assertThat(c.backInSync).containsExactly(orders.id);
    }

    @Test
    void faultyLogIsKeptWhileTheControllerStillReliesOnIt() {
        orders.logOn(c).fail();
        orders.elect(b, a, c);

        assertThat(orders.wishesOf(c)).containsExactly("REPORT_DAMAGE");
        assertThat(c.replaced).isEmpty();
    }

    @Test
    void leaderWithAFaultyLogStopsAtOnce() {
        orders.logOn(a).stall(Job.SYNC);
        Write waiting = orders.write("paid");
        orders.logOn(a).fail();

        assertThat(waiting.error()).isEqualTo(ErrorCode.OUTCOME_UNKNOWN);
        assertThat(orders.write("shipped").error()).isEqualTo(ErrorCode.STORAGE_FAILED);
        assertThat(orders.wishesOf(a)).containsExactly("REPORT_DAMAGE");
    }

    @Test
    void diskThatFailsAgainWaitsForItsNextCopy() {
        orders.logOn(c).fail();
        orders.elect(a, b);
        orders.logOn(c).fail();
        orders.elect(a, b);
        assertThat(c.replaced).hasSize(1);

        loop.advance(1000);
        assertThat(c.replaced).hasSize(2);
    }

    @Test
    void removedReplicaAsksForNothingMore() {
        orders.logOn(c).fail();
        c.ownerOf(orders.id).remove(orders.id);
        aMomentPasses();

        assertThat(c.requests).isEmpty();
    }
}
