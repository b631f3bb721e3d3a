package io.keelson.coordinator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import com.google.protobuf.ByteString;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.Claim;
import io.keelson.proto.peer.v1.ClassicJoined;
import io.keelson.proto.peer.v1.ClassicLeave;
import io.keelson.proto.peer.v1.KafkaGroupCall;
import io.keelson.proto.v1.Departure;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.GroupState;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ClassicGroupTest extends KafkaStage {
    private final ClassicClient a = classic("a");
    private final ClassicClient b = classic("b");
    private final ClassicClient c = classic("c");

    @Test
    void aJoinThatATakeoverLeftUnansweredLeavesNoGhostToWaitFor() {
        ClassicClient settled = classic("settled");
        ClassicClient newcomer = classic("newcomer");
        assemble(settled);
        newcomer.join();
        groups.failOver();
        newcomer.join();
        settled.join();

        assertThat(memberIds()).hasSize(2);
        assertThat(state()).isEqualTo(GroupState.SYNCING);
    }

    @Test
    void aNewcomerWaitsForTheOthersToJoinAgainAndEachGetsWhatTheLeaderGivesIt() {
        assemble(a);
        Reply joining = b.join();
        assertThat(joining.isWaiting()).isTrue();
        assertThat(a.beat()).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);

        a.join().get();
        assertThat(List.of(a.joined, b.joined))
                .extracting(ClassicJoined::getGeneration, ClassicJoined::getLeaderId, ClassicJoined::getMembersCount)
                .containsExactly(tuple(2, a.id(), 2), tuple(2, a.id(), 0));
        assertThat(b.sync().isWaiting()).isTrue();
        a.sync().get();

        assertThat(List.of(a.assignment, b.assignment)).containsExactly("range of a", "range of b");
        assertThat(state()).isEqualTo(GroupState.STABLE);
        assertThat(count("coordinator.group.members")).isEqualTo(2);
    }

    @Test
    void theProtocolIsTheFavouriteOfMostAmongThoseThatAllSupport() {
        assemble(
                a.offering("range", "sticky", "own"),
                b.offering("own", "sticky", "range"),
                c.offering("newest", "sticky", "range"));

        assertThat(a.joined.getProtocol()).isEqualTo("sticky");
        assertThat(classic("d").offering("own", "newest").join().error()).isEqualTo(ErrorCode.INCONSISTENT_PROTOCOL);
        ClassicClient worker = classic("worker");
        worker.terms.setProtocolType("connect");
        assertThat(worker.join().error()).isEqualTo(ErrorCode.INCONSISTENT_PROTOCOL);
        assertThat(a.beat()).isNull();
    }

    @Test
    void anInvitationDisturbsNobodyAndLastsOneSession() {
        assemble(a);
        Stream.of(b, c).forEach(client -> {
            client.terms.setNeedsInvitation(true);
            assertThat(client.join().get().getKafkaGroup().getJoined().hasGeneration())
                    .isFalse();
        });
        assertThat(a.beat()).isNull();

        assertThat(b.join().isWaiting()).isTrue();
        idle(SESSION_MILLIS + 100, a);
        assertThat(c.join().error()).isEqualTo(ErrorCode.UNKNOWN_MEMBER);
    }

    @Test
    void aMemberThatSendsHeartbeatsButDoesNotJoinIsLeftOutWhileOneThatWaitsOutlivesItsSession() {
        assemble(a);
        Reply joining = b.join();

        idle(REBALANCE_MILLIS, a);
        assertThat(joining.isWaiting()).isTrue();
        loop.advance(100);

        assertThat(b.joined.getLeaderId()).isEqualTo(b.id());
        assertThat(memberIds()).containsExactly(b.id());
        assertThat(a.beat()).isEqualTo(ErrorCode.UNKNOWN_MEMBER);
    }

    @Test
    void aLeaderThatNeverSyncsIsRemovedAndThoseWhoWaitAreToldToJoin() {
        assemble(a);
        b.join();
        a.join();
        Reply syncing = b.sync();

        idle(REBALANCE_MILLIS + 100, a);

        assertThat(syncing.error()).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);
        assertThat(memberIds()).containsExactly(b.id());
    }

    @Test
    void aFollowerThatNeverSyncsIsRemovedFromAStableGroup() {
        assemble(a);
        b.join();
        a.join();
        a.sync().get();

        idle(REBALANCE_MILLIS + 100, a, b);

        assertThat(memberIds()).containsExactly(a.id());
    }

    @Test
    void aSilentMemberIsRemoved() {
        assemble(a, b);

        idle(SESSION_MILLIS, a);
        assertThat(state()).isEqualTo(GroupState.STABLE);
        loop.advance(100);

        assertThat(a.beat()).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);
        assertThat(memberIds()).containsExactly(a.id());
    }

    @Test
    void aFollowerThatJoinsAgainStartsARebalanceOnlyWithNewMetadataAndALeaderAlways() {
        assemble(a, b);

        assertThat(b.join().get().getKafkaGroup().getJoined().getGeneration()).isEqualTo(2);
        assertThat(a.join().isWaiting()).isTrue();
        b.join();
        a.sync().get();

        assertThat(b.offering("range", "sticky").join().isWaiting()).isTrue();
    }

    @Test
    void aRepeatedJoinTakesThePlaceOfTheOneThatIsHeld() {
        assemble(a, b);
        Reply first = a.join();
        Reply second = a.join();

        assertThat(first.error()).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);
        b.join();
        assertThat(second.get().getKafkaGroup().getJoined().getGeneration()).isEqualTo(3);
    }

    @Test
    void theFirstGenerationWaitsUntilNoMoreMembersCome() {
        configure("group.initial.rebalance.delay.ms", 1000);
        Reply first = a.join();
        loop.advance(900);
        b.join();
        loop.advance(900);
        assertThat(first.isWaiting()).isTrue();

        loop.advance(100);
        assertThat(a.joined.getMembersCount()).isEqualTo(2);
        assertThat(a.joined.getGeneration()).isOne();
    }

    @Test
    void aSuccessorGoesOnWithTheSameGenerationAndAssignments() {
        assemble(a, b);
        b.assignment = null;
        loop.advance(SESSION_MILLIS - 100);

        groups.failOver();
        idle(2L * REBALANCE_MILLIS, a, b);

        assertThat(a.beat()).isNull();
        b.sync().get();
        assertThat(b.assignment).isEqualTo("range of b");
    }

    @Test
    void aGenerationIsToldOnlyOnceItIsDurableAndHeldRepliesEndWithTheCoordinator() {
        assemble(a, b);
        Reply held = a.join();
        groups.failOver();
        assertThat(held.error()).isEqualTo(ErrorCode.COORDINATOR_UNAVAILABLE);

        groups.ledger.hold();
        List<Reply> joins = List.of(a.join(), b.join());
        assertThat(joins).allMatch(Reply::isWaiting);
        groups.failOver();
        loop.settle();

        assertThat(joins).extracting(Reply::error).containsOnly(ErrorCode.COORDINATOR_UNAVAILABLE);
        assertThat(b.beat()).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);
    }

    @Test
    void aGenerationThatCannotBeWrittenFormsOnceItCan() {
        assemble(a, b);
        a.join();
        groups.ledger.objection = Optional.of(new Refusal(ErrorCode.NOT_ENOUGH_REPLICAS, "Two are down."));
        Reply last = b.join();
        assertThat(last.isWaiting()).isTrue();

        groups.ledger.objection = Optional.empty();
        loop.advance(100);

        assertThat(last.get().getKafkaGroup().getJoined().getGeneration()).isEqualTo(3);
    }

    @Test
    void aStaticMemberRestartsUnnoticedAndFencesItsPredecessor() {
        assemble(a, b.asInstance("host-1"));
        ClassicClient successor = classic("next").asInstance("host-1");

        successor.join().get();
        groups.failOver();
        successor.sync().get();

        assertThat(successor.assignment).isEqualTo("range of b");
        assertThat(a.beat()).isNull();
        assertThat(Arrays.asList(
                        b.beat(), b.join().error(), b.sync().error(), commit(commitAs(b.claim(), orders(0), 1))))
                .containsOnly(ErrorCode.INSTANCE_FENCED);
    }

    @Test
    void aStaticLeaderThatRestartsSkipsTheAssignmentOrIsNotToldThatItLeads() {
        assemble(a.asInstance("host-1"), b);
        ClassicClient recent = classic("recent").asInstance("host-1");
        ClassicClient old = classic("old").asInstance("host-1");
        old.terms.setCanKeepAssignments(false);

        recent.join().get();
        old.join().get();

        assertThat(List.of(recent.joined, old.joined))
                .extracting(
                        ClassicJoined::getLeaderId, ClassicJoined::getKeepsAssignments, ClassicJoined::getMembersCount)
                .containsExactly(tuple(recent.id(), true, 2), tuple(recent.id(), false, 0));
        assertThat(b.beat()).isNull();
    }

    @Test
    void aStaticMemberThatRestartsWhileTheLeaderAssignsCallsForAnotherGeneration() {
        assemble(a, b.asInstance("host-1"));
        a.join();
        b.join();
        Reply syncing = b.sync();

        assertThat(classic("next").asInstance("host-1").join().isWaiting()).isTrue();

        assertThat(syncing.error()).isEqualTo(ErrorCode.INSTANCE_FENCED);
        assertThat(a.sync().error()).isEqualTo(ErrorCode.REBALANCE_IN_PROGRESS);
    }

    @Test
    void aStaticMemberThatMissesARebalanceIsStillGivenWork() {
        a.terms.getEnrolmentBuilder().setSessionTimeoutMillis(60_000);
        assemble(a.asInstance("host-1"));
        b.join();

        loop.advance(REBALANCE_MILLIS + 100);
        b.sync().get();
        ClassicClient successor = classic("next").asInstance("host-1");
        successor.join().get();
        successor.sync().get();

        assertThat(successor.assignment).isEqualTo("range of a");
    }

    @Test
    void severalLeaveAtOnceEachWithItsOwnOutcome() {
        assemble(a, b.asInstance("host-1"), c.asInstance("host-2"));
        Reply held = a.join();

        Reply left = ask(KafkaGroupCall.newBuilder()
                .setLeave(ClassicLeave.newBuilder()
                        .addMembers(a.claim())
                        .addMembers(Claim.newBuilder().setInstanceId("host-1"))
                        .addMembers(c.claim().toBuilder().setMemberId("former"))
                        .addMembers(a.claim())));

        assertThat(left.get().getKafkaGroup().getLeft().getOutcomesList())
                .containsExactly(
                        ErrorCode.ERROR_CODE_UNSPECIFIED,
                        ErrorCode.ERROR_CODE_UNSPECIFIED,
                        ErrorCode.INSTANCE_FENCED,
                        ErrorCode.UNKNOWN_MEMBER);
        assertThat(held.error()).isEqualTo(ErrorCode.UNKNOWN_MEMBER);
        assertThat(memberIds()).containsExactly(c.id());
    }

    @Test
    void aLiveGroupRefusesTheOtherKindAndAnEmptyOneSwitchesWithItsOffsets() {
        assemble(a);
        assertThat(commit(commitAs(a.claim(), orders(0), 10))).isNull();
        assertThat(member("sdk", enrolment()).beat().error()).isEqualTo(ErrorCode.INCONSISTENT_PROTOCOL);
        a.leave();

        TestMember sdk = join("sdk");
        assertThat(offsetOf(orders(0))).isEqualTo(10);
        commit(commitOf(sdk, orders(0), 20).setSequence(9)).get();
        assertThat(b.join().error()).isEqualTo(ErrorCode.INCONSISTENT_PROTOCOL);
        sdk.depart(Departure.LEAVING);

        assemble(b);
        assertThat(b.joined.getGeneration()).isGreaterThan(sdk.epoch);
        assertThat(offsetOf(orders(0))).isEqualTo(20);
        assertThat(commit(commitAs(b.claim(), orders(0), 30))).isNull();
        assertThat(offsetOf(orders(0))).isEqualTo(30);
    }

    @Test
    void membersAndAssignmentsCountAgainstTheAllowanceAndTheirRoomComesBack() {
        configure("group.coordinator.max.bytes", 20_000);
        ByteString large = ByteString.copyFrom(new byte[12_000]);
        Stream.of(a, b)
                .forEach(client -> client.terms
                        .getEnrolmentBuilder()
                        .getProtocolsBuilder(0)
                        .setMetadata(large));

        a.join().get();
        assertThat(b.join().error()).isEqualTo(ErrorCode.COORDINATOR_FULL);
        assertThat(a.sync().error()).isEqualTo(ErrorCode.COORDINATOR_FULL);
        a.leave();

        b.join().get();
    }

    @Test
    void aFullGroupStillLetsAStaticMemberRestart() {
        configure("group.max.size", 1);
        assemble(a.asInstance("host-1"));

        assertThat(b.join().error()).isEqualTo(ErrorCode.COORDINATOR_FULL);
        assertThat(c.asInstance("host-1").join().error()).isNull();
    }

    @Test
    void whicheverRecordIsLostTheMembersCanFormAGroupAgain() {
        assemble(a, b);
        List<FakeLedger.Stored> records = List.copyOf(groups.ledger.records);
        for (FakeLedger.Stored lost : records) {
            groups.failOverWith(records.stream()
                    .filter(record -> !record.key().equals(lost.key()))
                    .toList());
            ClassicClient newcomer = classic("newcomer");

            Reply joining = newcomer.join();
            loop.runUntil("a generation forms", 2L * SESSION_MILLIS, () -> !joining.isWaiting());
            newcomer.sync().get();

            assertThat(state()).isEqualTo(GroupState.STABLE);
        }
    }
}
