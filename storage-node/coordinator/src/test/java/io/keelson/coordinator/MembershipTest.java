package io.keelson.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.proto.v1.Departure;
import io.keelson.proto.v1.Enrolment;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.GroupState;
import io.keelson.proto.v1.HeartbeatRequest;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MembershipTest extends Stage {
    @Test
    void aPartitionGoesToItsNextOwnerOnlyOnceTheLastHasHandedItBack() {
        TestMember a = join("a");
        assertThat(a.owned).hasSize(4);
        HeartbeatRequest.Builder stillReading = a.heartbeat();
        TestMember b = join("b");

        a.beat();
        a.send(stillReading.setMemberEpoch(a.epoch)).get();
        b.beat();
        assertThat(a.owned).hasSize(2);
        assertThat(b.owned).isEmpty();
        assertThat(describeGroup().getSummary().getState()).isEqualTo(GroupState.REBALANCING);

        settle(a, b);
        assertThat(b.owned).hasSize(2).doesNotContainAnyElementsOf(a.owned);
        assertThat(describeGroup().getSummary().getState()).isEqualTo(GroupState.STABLE);
    }

    @Test
    void aHeartbeatFromBeforeTheGrantHandsNothingBack() {
        TestMember a = member("a", enrolment());
        HeartbeatRequest.Builder first = a.heartbeat();
        a.beat();
        TestMember b = join("b");

        a.send(first).get();
        b.beat();

        assertThat(b.owned).isEmpty();
        assertThat(memberIds()).containsExactly("a", "b");
    }

    @Test
    void aHeldHeartbeatIsAnsweredByNewsByItsSuccessorByItsDeadlineOrByAFailover() {
        TestMember a = join("a");
        Reply superseded = a.send(a.heartbeat().setMaxWaitMillis(900));
        assertThat(superseded.isWaiting()).isTrue();
        Reply timed = a.send(a.heartbeat().setMaxWaitMillis(900));
        superseded.get();
        loop.advance(899);
        assertThat(timed.isWaiting()).isTrue();
        loop.advance(1);
        timed.get();

        Reply woken = a.send(a.heartbeat().setMaxWaitMillis(900));
        TestMember b = join("b");
        assertThat(woken.get().getHeartbeat().getAssignment(0).getPartitionsCount())
                .isEqualTo(2);

        Reply stranded = b.send(b.heartbeat().setMaxWaitMillis(900));
        groups.failOver();
        assertThat(stranded.error()).isEqualTo(ErrorCode.COORDINATOR_UNAVAILABLE);
    }

    @Test
    void noAssignmentIsToldBeforeItIsCommitted() {
        TestMember a = member("a", enrolment());
        groups.ledger.hold();
        Reply joined = a.send(a.heartbeat());
        assertThat(joined.isWaiting()).isTrue();

        groups.failOver();
        loop.settle();

        assertThat(joined.error()).isEqualTo(ErrorCode.COORDINATOR_UNAVAILABLE);
        assertThat(join("b").owned).hasSize(4);
    }

    @Test
    void aSilentMemberIsRemovedAfterItsSessionAndNoSooner() {
        TestMember a = join("a");
        TestMember b = join("b");
        settle(a, b);

        pass(SESSION_MILLIS, b);
        assertThat(b.owned).hasSize(2);
        pass(100, b);

        assertThat(b.owned).hasSize(4);
        assertThat(a.beat().error()).isEqualTo(ErrorCode.UNKNOWN_MEMBER);
        assertThat(count("coordinator.group.members.expired")).isOne();
    }

    @Test
    void neitherAPauseNorAFailoverNorAJumpOfTheClockCountsAgainstASession() {
        join("a");
        loop.freeze(10L * SESSION_MILLIS);
        loop.shiftWallClock(86_400_000);
        loop.advance(SESSION_MILLIS - 500);
        groups.failOver();
        loop.advance(SESSION_MILLIS - 100);

        assertThat(memberIds()).containsExactly("a");
    }

    @Test
    void aSuccessorAllowsForTheRenewalsOfTheCoordinatorThatItReplaced() {
        join("a");
        groups.failOver();
        loop.advance(SESSION_MILLIS + 1900);
        assertThat(memberIds()).containsExactly("a");

        loop.advance(300);
        assertThat(memberIds()).isEmpty();
    }

    @Test
    void aMemberThatIsCutOffKeepsARevokedPartitionForItsWholeSession() {
        member("a", enrolment().setRebalanceTimeoutMillis(500)).beat().get();
        TestMember b = join("b");

        pass(SESSION_MILLIS, b);
        assertThat(b.owned).isEmpty();
        pass(100, b);
        assertThat(b.owned).hasSize(4);
    }

    @Test
    void aMemberThatClingsToAPartitionIsRemovedThoughItsHeartbeatsGoOn() {
        TestMember a = join("a");
        TestMember b = join("b");

        for (int second = 0; second < REBALANCE_MILLIS / 1000; second++) {
            a.send(a.heartbeat()).get();
            pass(1000, b);
        }
        assertThat(b.owned).isEmpty();
        pass(100, b);

        assertThat(b.owned).hasSize(4);
    }

    @Test
    void aLeaverHandsOverAtOnceAndItsDelayedJoinMakesNoGhost() {
        TestMember a = member("a", enrolment());
        HeartbeatRequest.Builder delayedJoin = a.heartbeat();
        a.beat();
        TestMember b = join("b");

        a.depart(Departure.LEAVING);
        a.depart(Departure.LEAVING);
        b.beat();

        assertThat(b.owned).hasSize(4);
        assertThat(a.send(delayedJoin).error()).isEqualTo(ErrorCode.UNKNOWN_MEMBER);
        assertThat(a.send(delayedJoin.setGroup("another")).error()).isNull();
    }

    @Test
    void membersBeyondThePartitionCountStandIdle() {
        TestMember[] six =
                Stream.of("a", "b", "c", "d", "e", "f").map(this::join).toArray(TestMember[]::new);
        settle(six);

        assertThat(six).extracting(member -> member.owned.size()).containsExactlyInAnyOrder(1, 1, 1, 1, 0, 0);
        assertThat(count("coordinator.group.members")).isEqualTo(6);
        groups.failOver();
        assertThat(count("coordinator.group.members")).isEqualTo(6);
        assertThat(count("coordinator.groups")).isOne();
    }

    @Test
    void aStaticMembersPartitionsWaitForItsSuccessorAndThenFenceIt() {
        TestMember old = member("old", enrolment().setInstanceId("host-1"));
        TestMember other = join("other");
        settle(old, other);
        int epoch = other.epoch;

        old.depart(Departure.RESTARTING);
        pass(SESSION_MILLIS - 500, other);
        TestMember next = member("next", enrolment().setInstanceId("host-1"));
        settle(next, other);

        assertThat(next.owned).hasSize(2).isEqualTo(old.owned);
        assertThat(other.epoch).isEqualTo(epoch);
        assertThat(commit(commitOf(old, old.owned.first(), 1)).error()).isEqualTo(ErrorCode.UNKNOWN_MEMBER);
    }

    @Test
    void aSecondMemberWithAStaticIdWaitsUntilTheFirstFallsSilent() {
        TestMember first = member("first", enrolment().setInstanceId("host-1"));
        TestMember second = member("second", enrolment().setInstanceId("host-1"));
        TestMember other = join("other");
        settle(first, other);

        assertThat(second.beat().error()).isEqualTo(ErrorCode.INSTANCE_ID_IN_USE);
        pass(SESSION_MILLIS + 100, other);

        second.beat().get();
        assertThat(second.owned).isEqualTo(first.owned);
    }

    @Test
    void aStaticMemberWithNoSuccessorLosesItsPartitionsAfterItsSession() {
        TestMember gone = member("gone", enrolment().setInstanceId("host-1"));
        TestMember other = join("other");
        settle(gone, other);

        gone.depart(Departure.RESTARTING);
        pass(SESSION_MILLIS + 100, other);

        assertThat(other.owned).hasSize(4);
    }

    @Test
    void aPatternPicksUpNewTopicsAndPartitionsAndNeverAnInternalOne() {
        TestMember a = member("a", enrolment().clearTopics().setPattern(".*s"));
        a.beat();
        assertThat(a.owned).hasSize(4);

        host.shape("orders", 5);
        host.shape("refunds", 2);
        host.shape("stock", 9);
        pass(100, a);
        assertThat(a.owned).hasSize(7);

        host.delete("orders");
        pass(100, a);
        assertThat(a.owned).containsExactly(host.partition("refunds", 0), host.partition("refunds", 1));
    }

    @Test
    void aDelayedHeartbeatDoesNotBringBackAnEarlierSubscription() {
        host.shape("refunds", 1);
        TestMember a = join("a");
        HeartbeatRequest.Builder delayed = a.heartbeat();
        a.enrolment = enrolment().setTopics(0, "refunds").build();
        settle(a);

        a.send(delayed).get();
        settle(a);

        assertThat(a.owned).containsExactly(host.partition("refunds", 0));
    }

    @Test
    void theInitialDelayGathersMembersBeforeAnyIsGivenAPartition() {
        configure("group.initial.rebalance.delay.ms", 1000);
        TestMember a = join("a");
        pass(500, a);
        TestMember b = join("b");
        assertThat(a.owned).isEmpty();

        loop.advance(500);
        b.beat();

        assertThat(b.owned).hasSize(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"(", "(?=a)", "((.?){200}){100}", "((a{1000}){1000}){1000}", "(?i)\\x{1c80}", "(?i)\u1c80"})
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aPatternThatIsWrongOrWouldHaltOrHangTheNodeIsRefused(String pattern) {
        assertThat(member("a", enrolment().setPattern(pattern)).beat().error()).isEqualTo(ErrorCode.INVALID_PATTERN);
    }

    @Test
    void timeoutsOutOfRangeAreRefused() {
        assertThat(List.of(
                        enrolment().setSessionTimeoutMillis(999),
                        enrolment().setSessionTimeoutMillis(1_800_001),
                        enrolment().setRebalanceTimeoutMillis(0)))
                .extracting(enrolment -> member("a", enrolment).beat().error())
                .containsOnly(ErrorCode.INVALID_SETTING);
    }

    @Test
    void aFullGroupRefusesNewcomersAndKeepsItsMembers() {
        configure("group.max.size", 2);
        join("a");
        join("b");

        assertThat(member("c", enrolment()).beat().error()).isEqualTo(ErrorCode.COORDINATOR_FULL);
        assertThat(memberIds()).containsExactly("a", "b");
    }

    @Test
    void noWayOfEnrollingGetsPastTheMemoryLimit() {
        configure("group.coordinator.max.bytes", 20_000);
        host.shape("wide", 1000);
        TestMember a = member("a", enrolment().setInstanceId("host-1"));
        a.beat();
        Enrolment.Builder wide = enrolment().setTopics(0, "wide");

        assertThat(member("second", wide).beat().error()).isEqualTo(ErrorCode.COORDINATOR_FULL);
        assertThat(a.send(a.heartbeat().setEnrolment(wide.setInstanceId("host-1")))
                        .error())
                .isEqualTo(ErrorCode.COORDINATOR_FULL);
        a.depart(Departure.RESTARTING);
        assertThat(member("successor", wide).beat().error()).isEqualTo(ErrorCode.COORDINATOR_FULL);
        assertThat(member("modest", enrolment().setInstanceId("host-1")).beat().error())
                .isNull();
    }

    @Test
    void aFailoverAfterAnyRecordOfADecisionKeepsEveryMemberThatWasThere() {
        TestMember away = member("z", enrolment().setInstanceId("host-1"));
        away.beat();
        away.depart(Departure.RESTARTING);
        int before = groups.ledger.records.size();
        join("a");
        List<FakeLedger.Stored> records = List.copyOf(groups.ledger.records);

        for (int kept = before; kept <= records.size(); kept++) {
            groups.failOverWith(records.subList(0, kept));
            assertThat(memberIds()).as("with %d records", kept).contains("z");
        }
    }

    @Test
    void aLossOfRecordsNeitherHaltsTheNodeNorLeavesTwoOwners() {
        TestMember a = join("a");
        TestMember b = join("b");
        settle(a, b);
        List<FakeLedger.Stored> records = List.copyOf(groups.ledger.records);

        for (int lost = 0; lost < 1 << records.size(); lost += 7) {
            int mask = lost;
            groups.failOverWith(IntStream.range(0, records.size())
                    .filter(i -> (mask >> i & 1) == 0)
                    .mapToObj(records::get)
                    .toList());
            join("c");
            assertThat(describeGroup().getMembersList().stream()
                            .flatMap(member -> TestMember.partitionsIn(member.getOwnedList()).stream()))
                    .hasSize(4)
                    .doesNotHaveDuplicates();
        }
    }
}
