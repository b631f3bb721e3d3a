package io.keelson.client.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.keelson.client.KeelsonException;
import io.keelson.client.Reason;
import io.keelson.client.Trouble;
import io.keelson.proto.v1.Departure;
import io.keelson.proto.v1.ErrorCode;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MembershipTest extends InAGroup {
    @Test
    void aRevokedPartitionStopsAndGoesBackOnlyAfterItsLastCommitWhileTheOtherFlows() {
        join();
        pollFor(200);
        coordinator.commitFailure = request -> ErrorCode.COORDINATOR_UNAVAILABLE;
        coordinator.grant(orders, 0);
        append(0, "b0");
        append(1, "b1");
        stage.loop.advance(10);

        assertThat(pollFor(500)).containsExactly("b0");
        assertThat(coordinator.owned()).containsExactly(0, 1);

        coordinator.commitFailure = request -> null;
        pollFor(200);
        assertThat(coordinator.committed()).isEqualTo(Map.of(1, 1L));
        assertThat(coordinator.owned()).containsExactly(0);
        assertThat(events).containsExactly("ASSIGNED [orders-0, orders-1]", "REVOKED [orders-1]");
    }

    @Test
    void aPartitionIsKeptForAsLongAsTheApplicationTakesToHearOfItsRevocation() {
        join();
        pollFor(200);
        int toldEpoch = reader.groupMetadata().memberEpoch();
        coordinator.grant(orders, 0);
        stage.loop.advance(10_000);
        assertThat(reader.beginRebalance()).isPresent();
        stage.loop.advance(10_000);

        assertThat(coordinator.owned()).containsExactly(0, 1);
        assertThat(coordinator.last().getMemberEpoch()).isGreaterThan(toldEpoch);
        assertThat(reader.groupMetadata().memberEpoch()).isEqualTo(toldEpoch);
    }

    @Test
    void aPartitionThatTheApplicationNeverHeardOfGoesBackWithoutAPoll() {
        join();
        reader.beginRebalance();
        stage.loop.advance(100);
        assertThat(coordinator.owned()).containsExactly(0, 1);

        coordinator.grant(orders, 0);
        stage.loop.advance(10);
        assertThat(coordinator.owned()).containsExactly(0);
    }

    @Test
    void aMemberDeliversNothingOnceItsSessionMayHaveEndedAndGoesOnIfItHasNot() {
        join("session.timeout.ms=2000");
        pollFor(200);
        coordinator.heartbeatFailure = ErrorCode.COORDINATOR_UNAVAILABLE;
        pollFor(2000);
        append(0, "b0");
        assertThat(pollFor(1000)).isEmpty();
        assertThat(stage.troubles).extracting(Trouble::reason).contains(Reason.COORDINATOR_UNAVAILABLE);

        coordinator.heartbeatFailure = null;
        assertThat(pollFor(200)).containsExactly("b0");
        assertThat(events).hasSize(1);
    }

    @Test
    void aRemovedMemberCommitsNothingAndJoinsAgainUnderANewId() {
        join();
        pollFor(200);
        String formerId = reader.groupMetadata().memberId();
        coordinator.removeMember();
        stage.loop.advance(10);

        assertThat(reader.poll()).isEmpty();
        assertThat(failureOfCommit(reader.progress()).reason()).isEqualTo(Reason.UNKNOWN_MEMBER);
        assertThat(pollFor(200)).containsExactlyInAnyOrder("a0", "a1");
        assertThat(coordinator.commits).isEmpty();
        assertThat(events.get(1)).isEqualTo("LOST [orders-0, orders-1]");
        assertThat(coordinator.last().getMemberId()).isNotEqualTo(formerId);
        assertThat(stage.metrics.counter("consumer.group.losses").getCount()).isEqualTo(1);
    }

    @Test
    void aMemberLeavesByItselfWhenPollsStop() {
        join("max.poll.interval.ms=1000");
        pollFor(3000);
        stage.loop.advance(900);
        assertThat(coordinator.heartbeats).allMatch(heartbeat -> heartbeat.getDeparture() == Departure.STAYING);

        stage.loop.advance(200);
        assertThat(coordinator.last().getDeparture()).isEqualTo(Departure.RESTARTING);
        assertThat(reader.beginRebalance().orElseThrow().kind()).isEqualTo(Rebalance.Kind.LOST);
    }

    @Test
    void closingCommitsBeforeItLeaves() {
        join();
        pollFor(200);
        coordinator.commitFailure = request -> ErrorCode.COORDINATOR_UNAVAILABLE;
        reader.close(() -> events.add("closed"));
        stage.loop.advance(500);
        assertThat(coordinator.last().getDeparture()).isEqualTo(Departure.STAYING);

        coordinator.commitFailure = request -> null;
        stage.loop.advance(10_000);
        assertThat(coordinator.committed()).isEqualTo(Map.of(0, 1L, 1, 1L));
        assertThat(coordinator.last().getDeparture()).isEqualTo(Departure.RESTARTING);
        assertThat(events).endsWith("closed");
    }

    @Test
    void aRefusedJoinIsThrownAndTheNextPollTriesAgain() {
        join();
        coordinator.heartbeatFailure = ErrorCode.COORDINATOR_FULL;
        assertThat(assertThrows(KeelsonException.class, () -> pollFor(200)).reason())
                .isEqualTo(Reason.COORDINATOR_FULL);

        coordinator.heartbeatFailure = null;
        assertThat(pollFor(200)).hasSize(2);
    }

    @Test
    void aDeletedTopicGoesQuietAndItsSuccessorIsReadOnlyOnceTheClientKnowsOfIt() {
        join();
        pollFor(200);
        cluster.delete("orders");
        assertThat(pollFor(200)).isEmpty();

        cluster.nodes.values().forEach(node -> node.staleView = cluster.metadata(List.of("orders")));
        coordinator.grant(cluster.create("orders", 1).id(), 0);
        append(0, "new");
        assertThat(pollFor(2000)).isEmpty();

        cluster.nodes.values().forEach(node -> node.staleView = null);
        cluster.publish();
        assertThat(pollFor(500)).containsExactly("new");
        assertThat(events).endsWith("REVOKED [orders-0, orders-1]", "ASSIGNED [orders-0]");
    }

    @Test
    void aTopicThatIsLeftOutOfTheSubscriptionStopsAtOnceAndAMissingOneIsNamed() {
        join();
        pollFor(200);
        reader.subscribe(Subscription.to(List.of("ordres")));
        append(0, "b0");

        assertThat(pollFor(1000)).isEmpty();
        assertThat(coordinator.last().getEnrolment().getTopicsList()).containsExactly("ordres");
        assertThat(stage.troubles).extracting(Trouble::reason).containsExactly(Reason.UNKNOWN_TOPIC);
    }

    @Test
    void subscribingAndAssigningExcludeEachOther() {
        join();
        assertThatThrownBy(() -> reader.assign(List.of(FIRST))).hasMessageContaining("Call unsubscribe first");
        reader.unsubscribe(() -> {});
        reader.assign(List.of(FIRST));
        assertThatThrownBy(() -> reader.subscribe(Subscription.to(List.of("orders"))))
                .hasMessageContaining("Call unsubscribe first");
        assertThat(pollFor(200)).containsExactly("a0");
    }
}
