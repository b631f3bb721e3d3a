package io.keelson.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.v1.CommitOffsetsRequest;
import io.keelson.proto.v1.DeleteGroupRequest;
import io.keelson.proto.v1.Departure;
import io.keelson.proto.v1.ErrorCode;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class OffsetsTest extends Stage {
    @Test
    void aCommitIsAnsweredOnceItIsDurableAndComesBackWholeFromASuccessor() {
        CommitOffsetsRequest.Builder request = commitOf(orders(0), 1150);
        request.getOffsetsBuilder(0).setLeaderEpoch(0).setMetadata("note");
        groups.ledger.hold();
        Reply committed = commit(request);
        assertThat(committed.isWaiting()).isTrue();
        groups.ledger.release();
        loop.settle();
        committed.get();

        groups.failOver();

        assertThat(fetch(orders(0), orders(1)).get().getFetchOffsets().getOffsetsList())
                .containsExactly(request.getOffsetsBuilder(0)
                        .setTopic("orders")
                        .setCommitTimeMillis(loop.wallClockMillis())
                        .build());
    }

    @Test
    void aDeposedCoordinatorNeitherGivesAnOffsetNorRefusesForGood() {
        commit(commitOf(orders(0), 5)).get();
        groups.ledger.hold();

        List<Reply> replies =
                List.of(fetch(orders(0)), commit(commitOf(orders(0), 6).setMemberId("joined elsewhere")));
        assertThat(replies).allMatch(Reply::isWaiting);
        groups.failOver();
        loop.settle();

        assertThat(replies).extracting(Reply::error).containsOnly(ErrorCode.COORDINATOR_UNAVAILABLE);
    }

    @Test
    void aCommitThatCannotBeWrittenChangesNothing() {
        commit(commitOf(orders(0), 5)).get();
        groups.ledger.objection = Optional.of(new Refusal(ErrorCode.NOT_ENOUGH_REPLICAS, "Two are down."));
        assertThat(commit(commitOf(orders(0), 6)).error()).isEqualTo(ErrorCode.COORDINATOR_UNAVAILABLE);

        groups.ledger.objection = Optional.empty();
        assertThat(offsetOf(orders(0))).isEqualTo(5);
    }

    @Test
    void aZombiesCommitIsRefused() {
        TestMember zombie = join("zombie");
        loop.advance(SESSION_MILLIS + 100);
        commit(commitOf(join("next"), orders(0), 20)).get();

        assertThat(commit(commitOf(zombie, orders(0), 10)).error()).isEqualTo(ErrorCode.UNKNOWN_MEMBER);
        assertThat(offsetOf(orders(0))).isEqualTo(20);
    }

    @Test
    void aMemberMayCommitAPartitionUntilItHandsItBackAndNotForAnEarlierTermOfOwningIt() {
        TestMember a = join("a");
        CommitOffsetsRequest.Builder delayed = commitOf(a, orders(3), 10);
        TestMember b = join("b");
        a.beat();
        commit(commitOf(a, orders(3), 11)).get();
        settle(a, b);
        assertThat(commit(commitOf(a, orders(3), 12)
                                .addAllOffsets(commitOf(orders(0), 1).getOffsetsList()))
                        .error())
                .isEqualTo(ErrorCode.PARTITION_NOT_OWNED);
        assertThat(offsetOf(orders(0))).isNull();

        commit(commitOf(b, orders(3), 20)).get();
        b.depart(Departure.LEAVING);
        settle(a);

        assertThat(a.owned).contains(orders(3));
        assertThat(commit(delayed).error()).isEqualTo(ErrorCode.PARTITION_NOT_OWNED);
        assertThat(offsetOf(orders(3))).isEqualTo(20);
    }

    @Test
    void aDelayedCommitDoesNotUndoALaterOneButALaterOneMayRewind() {
        TestMember a = join("a");
        commit(commitOf(a, orders(0), 20).setSequence(2)).get();
        groups.failOver();

        commit(commitOf(a, orders(0), 10).setSequence(1)).get();
        assertThat(offsetOf(orders(0))).isEqualTo(20);
        commit(commitOf(a, orders(0), 5).setSequence(3)).get();
        assertThat(offsetOf(orders(0))).isEqualTo(5);
    }

    @Test
    void theCommitsOfAClientThatIsNoMemberKeepTheirOrderAndDoNotBindAnother() {
        commit(commitOf(orders(0), 20).setCommitter(7).setSequence(2)).get();
        groups.failOver();

        commit(commitOf(orders(0), 10).setCommitter(7).setSequence(1)).get();
        assertThat(offsetOf(orders(0))).isEqualTo(20);
        commit(commitOf(orders(0), 5).setCommitter(8).setSequence(1)).get();
        assertThat(offsetOf(orders(0))).isEqualTo(5);
    }

    @Test
    void aLiveGroupCannotBeMovedOrDeletedAndADryRunChangesNothing() {
        LeaderCall.Builder deletion =
                call().setDeleteGroup(DeleteGroupRequest.newBuilder().setGroup(GROUP));
        TestMember a = join("a");
        commit(commitOf(a, orders(0), 7)).get();
        assertThat(commit(commitOf(orders(0), 0).setDryRun(true)).error()).isEqualTo(ErrorCode.GROUP_NOT_EMPTY);
        assertThat(groups.ask(deletion).error()).isEqualTo(ErrorCode.GROUP_NOT_EMPTY);

        a.depart(Departure.LEAVING);
        commit(commitOf(orders(0), 0).setDryRun(true)).get();
        assertThat(offsetOf(orders(0))).isEqualTo(7);
        groups.ask(deletion).get();
        groups.failOver();

        assertThat(askToDescribeGroup().error()).isEqualTo(ErrorCode.UNKNOWN_GROUP);
    }

    @Test
    void offsetsExpireOnlyOnceTheGroupHasBeenEmptyForTheRetention() {
        TestMember a = join("a");
        commit(commitOf(a, orders(0), 7)).get();
        pass(2L * PAST_EXPIRY_MILLIS, a);
        a.depart(Departure.LEAVING);
        groups.failOver();
        loop.advance(59_000);
        assertThat(offsetOf(orders(0))).isEqualTo(7);

        loop.advance(12_000);

        assertThat(askToDescribeGroup().error()).isEqualTo(ErrorCode.UNKNOWN_GROUP);
        assertThat(count("coordinator.groups")).isZero();
    }

    @Test
    void aJumpOfTheClockExpiresNothing() {
        commit(commitOf(orders(0), 7)).get();
        loop.shiftWallClock(86_400_000);
        loop.advance(30_000);

        assertThat(offsetOf(orders(0))).isEqualTo(7);
    }

    @Test
    void offsetsGoWithTheirTopicAndNeverPassToItsNamesake() {
        PartitionId old = orders(0);
        commit(commitOf(old, 7)).get();
        host.delete("orders");
        host.shape("orders", 4);

        assertThat(offsetOf(orders(0))).isNull();
        assertThat(commit(commitOf(old, 8)).error()).isEqualTo(ErrorCode.UNKNOWN_TOPIC);
        loop.advance(10_000);
        assertThat(offsetOf(old)).isNull();
    }

    @Test
    void partitionsThatAreAddedUnderAGroupAreReadFromTheirStartEvenAcrossAFailover() {
        member("a", enrolment().addTopics("refunds")).beat();
        host.shape("orders", 5);
        host.shape("refunds", 1);
        groups.failOver();

        assertThat(fetch(orders(3), orders(4), host.partition("refunds", 0))
                        .get()
                        .getFetchOffsets()
                        .getAddedUnderGroupList())
                .containsExactly(
                        orders(4).toProto(), host.partition("refunds", 0).toProto());
    }

    @Test
    void aFloodOfGroupsIsRefusedWhileThoseThatAreThereGoOnAndItsRoomComesBack() {
        configure("group.coordinator.max.bytes", 20_000);
        TestMember a = join("a");
        long admitted = flood("first");
        assertThat(admitted).isBetween(5L, 30L);
        commit(commitOf(a, orders(0), 7)).get();

        pass(PAST_EXPIRY_MILLIS, a);

        assertThat(flood("second")).isBetween(admitted - 1, admitted);
    }

    private long flood(String prefix) {
        return IntStream.range(0, 100)
                .filter(i -> commit(commitOf(orders(0), 1).setGroup(prefix + i)).error() == null)
                .count();
    }
}
