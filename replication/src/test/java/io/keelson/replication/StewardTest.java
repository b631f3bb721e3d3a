package io.keelson.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.CleanupOrders;
import io.keelson.proto.v1.ErrorCode;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class StewardTest extends Story {
    StewardTest() {
        orders.burst(10);
    }

    @Test
    void everyReplicaIsGivenTheStartThatTheLeadersLogWantsAndItNeverFalls() {
        cleanupOn(a).wantedStartOffset = 6;
        cleanupOn(b).wantedStartOffset = 9;
        review();
        cleanupOn(a).wantedStartOffset = 0;
        review();

        assertThat(nodes).allMatch(node -> cleanupOn(node).orders.getStartOffset() == 6);
    }

    @Test
    void aTrimIsAnsweredOnceEveryMemberOfTheIsrHasIt() {
        Write trim = trim(4);
        obey(a, b);
        assertThat(trim.isWaiting()).isTrue();

        obey(c);
        assertThat(trim.offset()).isEqualTo(4);
    }

    @Test
    void aReplicaThatMissedATrimRejoinsOnlyWithIt() {
        Write trim = trim(4);
        obey(a, b);
        orders.commitIsr(a, b);
        assertThat(trim.offset()).isEqualTo(4);
        assertThat(orders.wishesOf(a)).isEmpty();

        obey(c);
        assertThat(orders.wishesOf(a)).containsExactly("ISR [A, B, C]");
    }

    @Test
    void aTrimIsInDoubtOnceItsLeaderOrItsMinimumIsGone() {
        Write deposed = trim(4);
        orders.elect(b, a, c);
        Write lonely = trim(5);
        orders.commitIsr(b);

        assertThat(deposed.error()).isEqualTo(ErrorCode.OUTCOME_UNKNOWN);
        assertThat(lonely.error()).isEqualTo(ErrorCode.OUTCOME_UNKNOWN);
    }

    @Test
    void whatThePolicyOrTheLogDoesNotAllowIsRefusedAndOrdersNothing() {
        assertThat(trim(11).error()).isEqualTo(ErrorCode.OFFSET_OUT_OF_RANGE);
        assertThat(trim(-1).error()).isEqualTo(ErrorCode.OFFSET_OUT_OF_RANGE);
        orders.commitIsr(a);
        assertThat(trim(4).error()).isEqualTo(ErrorCode.NOT_ENOUGH_REPLICAS);
        cleanupOn(a).deletes = false;
        assertThat(trim(4).error()).isEqualTo(ErrorCode.WRONG_CLEANUP_POLICY);
        cleanupOn(a).compacts = false;
        cleanupOn(a).wantedTargetOffset = 10;

        assertThat(trim(4).error()).isEqualTo(ErrorCode.NOT_ENOUGH_REPLICAS);
        assertThat(steward().compact().map(Refusal::code)).contains(ErrorCode.WRONG_CLEANUP_POLICY);
        assertThat(cleanupOn(a).orders).isEqualTo(CleanupOrders.getDefaultInstance());
    }

    @Test
    void tombstonesWaitForEveryReplicaEvenOneOutsideTheIsr() {
        isolate(c);
        orders.commitIsr(a, b);
        compactTo(8, a, b);
        review();

        assertThat(cleanupOn(a).orders.getTombstoneEndOffset()).isZero();
        assertThat(steward().describe().getHoldsList())
                .singleElement()
                .asString()
                .contains("offset 8", "nodes [3]");
    }

    @Test
    void tombstonesAreReleasedOnceAllHaveCompactedPastThem() {
        compactTo(8, a, b, c);
        review();

        assertThat(nodes).allMatch(node -> cleanupOn(node).orders.getTombstoneEndOffset() == 8);
    }

    @Test
    void whatAnEarlierRunOfAReplicaHadCompactedCountsForNothing() {
        compactTo(8, a, b, c);
        c.cutPower();
        start(c);
        orders.commitIsr(a, b);
        review();

        assertThat(cleanupOn(a).orders.getTombstoneEndOffset()).isZero();
    }

    @Test
    void ordersEndWithTheirEpoch() {
        trim(4);
        orders.elect();

        assertThat(nodes).allMatch(node -> cleanupOn(node).orders.equals(CleanupOrders.getDefaultInstance()));
    }

    @Test
    void aNewLeaderPassesOnWhatItsDiskFinishesForTheOldOne() {
        CleanupOrders old = CleanupOrders.newBuilder()
                .setStartOffset(4)
                .setCompactionTargetOffset(8)
                .setTombstoneEndOffset(6)
                .build();
        orders.elect(b, a, c);

        cleanupOn(b).carryOut(old);
        aMomentPasses();

        assertThat(cleanupOn(c).orders).isEqualTo(old);
    }

    private Write trim(long offset) {
        Write answer = new Write();
        steward().trim(offset, answer);
        aMomentPasses();
        return answer;
    }

    private void compactTo(long offset, Node... obedient) {
        cleanupOn(a).wantedTargetOffset = offset;
        cleanupOn(a).expiredTombstoneEndOffset = offset;
        review();
        obey(obedient);
    }

    private void review() {
        steward().reviewRetention();
        steward().reviewCompaction();
        aMomentPasses();
    }

    private void obey(Node... obedient) {
        Stream.of(obedient).forEach(node -> cleanupOn(node).carryOutOrders());
        aMomentPasses();
    }

    private Steward steward() {
        return orders.leaderOn(orders.leader).steward();
    }

    private FakeCleanup cleanupOn(Node node) {
        return orders.logOn(node).cleanup;
    }
}
