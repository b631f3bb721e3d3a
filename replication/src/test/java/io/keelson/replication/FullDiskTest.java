package io.keelson.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Isolation;
import org.junit.jupiter.api.Test;

class FullDiskTest extends Story {
    @Test
    void fullLeaderRefusesBeforeAppendingButStillRecognisesARepeat() {
        orders.write(a, Batches.fromProducer(7, 0, "paid"), Acks.ACKS_ALL);
        orders.logOn(a).setFull(true);

        assertThat(orders.write("shipped").error()).isEqualTo(ErrorCode.DISK_FULL);
        assertThat(orders.write(a, Batches.fromProducer(7, 0, "paid"), Acks.ACKS_ALL)
                        .offset())
                .isZero();

        orders.logOn(a).setFull(false);
        assertThat(orders.write("shipped").offset()).isEqualTo(1);
    }

    @Test
    void fullFollowerLeavesTheIsrAtOnceAndReturnsWithItsSpace() {
        Partition other = newPartition();
        orders.logOn(c).setFull(true);
        Write held = orders.write("paid");
        assertThat(orders.wishesOf(a)).containsExactly("ISR [A, B]");
        assertThat(other.write("elsewhere").offset()).isZero();

        orders.commitIsr(a, b);
        assertThat(held.offset()).isZero();
        assertThat(orders.logOn(c).values()).isEmpty();
        assertThat(orders.wishesOf(c)).isEmpty();

        orders.logOn(c).setFull(false);
        aMomentPasses();
        assertThat(orders.logOn(c).values()).containsExactly("paid");
        assertThat(orders.wishesOf(a)).containsExactly("ISR [A, B, C]");
    }

    @Test
    void writesAreRefusedWhileTooManyFollowersAreFull() {
        orders.logOn(b).setFull(true);
        orders.logOn(c).setFull(true);

        assertThat(orders.write("paid").error()).isEqualTo(ErrorCode.OUTCOME_UNKNOWN);
        assertThat(orders.write("shipped").error()).isEqualTo(ErrorCode.NOT_ENOUGH_REPLICAS);
    }

    @Test
    void fullFollowerThatLacksNothingLetsANewLeaderServe() {
        orders.write("paid");
        nodes.forEach(node -> orders.logOn(node).setFull(true));
        orders.elect(b, a, c);

        assertThat(orders.leaderOn(b).committed(Isolation.READ_UNCOMMITTED).doubtAboutEnd())
                .isEmpty();
        assertThat(orders.wishesOf(b)).isEmpty();
    }
}
