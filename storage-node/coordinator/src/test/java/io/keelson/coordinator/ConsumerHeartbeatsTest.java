package io.keelson.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.Claim;
import io.keelson.proto.peer.v1.ConsumerHeartbeat;
import io.keelson.proto.peer.v1.ConsumerStanding;
import io.keelson.proto.peer.v1.KafkaGroupCall;
import io.keelson.proto.v1.Departure;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.TransactionRef;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConsumerHeartbeatsTest extends KafkaStage {
    private static final int KAFKA_SESSION_MILLIS = 45_000;
    private static final int POLL_MILLIS = 60_000;

    /** Says only what a test tells it to, with the epoch of the last answer that it took notice of. */
    private final class KafkaMember {
        final Claim.Builder claim = Claim.newBuilder();
        ConsumerStanding standing;

        KafkaMember(String id) {
            claim.setMemberId(id);
        }

        Reply join() {
            claim.setGeneration(0);
            return beat(reporting(Set.of())
                    .setRebalanceTimeoutMillis(POLL_MILLIS)
                    .setTopics(ConsumerHeartbeat.Names.newBuilder().addNames("orders")));
        }

        Reply beat() {
            return beat(ConsumerHeartbeat.newBuilder());
        }

        Reply acknowledge() {
            return beat(reporting(assigned()));
        }

        Reply beat(ConsumerHeartbeat.Builder heartbeat) {
            Reply reply = send(heartbeat);
            if (reply.error() == null) {
                standing = reply.get().getKafkaGroup().getStanding();
                claim.setGeneration(standing.getMemberEpoch());
            }
            return reply;
        }

        /** The answer is lost. */
        Reply send(ConsumerHeartbeat.Builder heartbeat) {
            return ask(KafkaGroupCall.newBuilder().setConsumerHeartbeat(heartbeat.setClaim(claim)));
        }

        void depart(Departure departure) {
            claim.setGeneration(-departure.getNumber());
            send(ConsumerHeartbeat.newBuilder().setDeparture(departure)).get();
        }

        Set<PartitionId> assigned() {
            return TestMember.partitionsIn(standing.getAssignmentList());
        }

        int share() {
            beat().get();
            return assigned().size();
        }
    }

    private final KafkaMember a = new KafkaMember("a");
    private final KafkaMember b = new KafkaMember("b");

    @Test
    void aPartitionMovesOnlyOnceItsOwnerHasReportedThatItIsWithoutIt() {
        a.join();
        a.acknowledge();
        b.join();
        assertThat(b.standing.getHeartbeatIntervalMillis()).isEqualTo(200);

        assertThat(List.of(a.share(), a.share(), b.share())).containsExactly(2, 2, 0);
        a.acknowledge();

        assertThat(b.share()).isEqualTo(2);
        assertThat(b.standing.getHeartbeatIntervalMillis()).isEqualTo(5000);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aGrantThatIsRevokedBeforeItsMemberHeardOfItNeedsNoReportOrIsAskedForOne(boolean failsOver) {
        a.join();
        TestMember sdk = join("sdk");
        a.beat();
        a.acknowledge();
        settle(sdk);
        assertThat(sdk.owned).containsExactly(orders(2), orders(3));
        sdk.depart(Departure.LEAVING);
        b.join();
        if (failsOver) {
            groups.failOver();
            a.beat();
            assertThat(a.beat().error()).isEqualTo(ErrorCode.COORDINATOR_UNAVAILABLE);
            a.acknowledge();
        }

        assertThat(List.of(a.share(), a.share(), b.share())).containsOnly(2);
        assertThat(b.assigned()).doesNotContainAnyElementsOf(a.assigned());
    }

    @Test
    void aMemberThatIsSlowToTakeAPartitionUpKeepsItUntilItSaysOtherwise() {
        a.join();
        b.join();
        a.beat();
        a.beat();
        assertThat(b.share()).isZero();

        for (int second = 0; second < POLL_MILLIS / 1000 - 1; second++) {
            loop.advance(1000);
            a.beat();
            assertThat(b.share()).isZero();
        }

        a.acknowledge();
        assertThat(b.share()).isEqualTo(2);
    }

    @Test
    void aDelayedHeartbeatHandsNothingBack() {
        b.join();
        a.join();
        Claim early = a.claim.build();
        b.depart(Departure.LEAVING);
        a.beat();
        a.acknowledge();
        b.join();

        Reply delayed = ask(KafkaGroupCall.newBuilder()
                .setConsumerHeartbeat(reporting(Set.of()).setClaim(early)));

        assertThat(delayed.error()).isEqualTo(ErrorCode.WRONG_MEMBER_EPOCH);
        assertThat(b.share()).isZero();
    }

    @Test
    void aDelayedHeartbeatDoesNotPassForAMemberThatNeverHeardOfItsGrant() {
        b.join();
        b.acknowledge();
        a.join();
        Claim early = a.claim.build();
        b.depart(Departure.LEAVING);
        a.beat();
        b.join();

        ask(KafkaGroupCall.newBuilder()
                        .setConsumerHeartbeat(ConsumerHeartbeat.newBuilder().setClaim(early)))
                .get();
        assertThat(List.of(a.share(), a.share(), b.share())).containsExactly(2, 2, 0);
    }

    @Test
    void aDelayedCopyOfAJoinFencesItsMember() {
        a.join();
        a.acknowledge();
        int epoch = a.claim.getGeneration();
        a.join();
        a.claim.setGeneration(epoch);
        assertThat(a.beat().error()).isEqualTo(ErrorCode.WRONG_MEMBER_EPOCH);
    }

    @Test
    void aFormerOwnersCommitUndoesNeitherACommitNorATransactionOfTheNext() {
        a.join();
        a.acknowledge();
        TestMember sdk = join("sdk");
        a.beat();
        a.acknowledge();
        settle(sdk);
        TransactionRef transaction = init(1);
        commit(commitOf(sdk, orders(2), 500).setTransaction(transaction)).get();
        commit(commitOf(sdk, orders(3), 500)).get();

        assertThat(commit(commitAs(a.claim.build(), orders(2), 10))).isNull();
        assertThat(commit(commitAs(a.claim.build(), orders(3), 10))).isNull();
        end(transaction, true);
        assertThat(List.of(offsetOf(orders(2)), offsetOf(orders(3)))).containsOnly(500L);
    }

    @Test
    void aChangeOfSubscriptionCountsOnceWhateverTheEpochAndSurvivesALostAnswerAndATakeover() {
        host.shape("refunds", 2);
        a.join();
        host.shape("orders", 5);
        loop.advance(100);

        a.send(ConsumerHeartbeat.newBuilder().setPattern("ref.*")).get();
        groups.failOver();

        assertThat(a.share()).isEqualTo(7);
        a.beat(ConsumerHeartbeat.newBuilder().setPattern(""));
        assertThat(a.share()).isEqualTo(5);
    }

    @Test
    void aMemberThatWasRemovedJoinsAgainUnderItsIdAndItsOldCommitsAreFenced() {
        a.join();
        Claim former = a.claim.build();
        loop.advance(KAFKA_SESSION_MILLIS + 100);
        assertThat(a.beat().error()).isEqualTo(ErrorCode.UNKNOWN_MEMBER);

        a.join().get();

        assertThat(a.assigned()).hasSize(4);
        assertThat(commit(commitAs(former, orders(0), 1))).isEqualTo(ErrorCode.PARTITION_NOT_OWNED);
    }

    @Test
    void aMemberThatJoinsAgainOwnsNothingThatItWasToGiveUp() {
        a.join();
        a.acknowledge();
        b.join();

        a.join().get();

        assertThat(List.of(a.assigned().size(), b.share())).containsExactly(2, 2);
    }

    @Test
    void aStaticMembersPartitionsWaitForItsSuccessorWhichMustNotComeEarly() {
        a.claim.setInstanceId("host-1");
        b.claim.setInstanceId("host-1");
        a.join();
        int epoch = a.claim.getGeneration();
        assertThat(b.join().error()).isEqualTo(ErrorCode.INSTANCE_ID_IN_USE);

        a.depart(Departure.RESTARTING);
        b.join().get();

        assertThat(b.assigned()).hasSize(4);
        a.claim.setGeneration(epoch);
        assertThat(a.beat().error()).isEqualTo(ErrorCode.INSTANCE_FENCED);
    }

    @Test
    void anEarlierEpochCommitsWhatItHasOwnedSinceAndNoTransactionCommitsAnothersPartition() {
        a.join();
        Claim early = a.claim.build();
        b.join();
        a.beat();
        a.acknowledge();
        b.beat();
        PartitionId kept = a.assigned().iterator().next();
        PartitionId moved = b.assigned().iterator().next();
        TransactionRef transaction = init(1);

        assertThat(commit(commitAs(early, kept, 1).setTransaction(transaction))).isNull();
        assertThat(commit(commitAs(early, moved, 1))).isEqualTo(ErrorCode.PARTITION_NOT_OWNED);
        assertThat(commit(commitAs(a.claim.build(), moved, 1).setTransaction(transaction)))
                .isEqualTo(ErrorCode.PARTITION_NOT_OWNED);
        assertThat(commit(commitAs(a.claim.build(), moved, 1))).isNull();
        assertThat(commit(commitAs(early.toBuilder().setGeneration(99).build(), kept, 1)))
                .isEqualTo(ErrorCode.WRONG_MEMBER_EPOCH);
    }

    private static ConsumerHeartbeat.Builder reporting(Set<PartitionId> partitions) {
        ConsumerHeartbeat.Owned.Builder owned = ConsumerHeartbeat.Owned.newBuilder();
        partitions.forEach(partition ->
                owned.addTopicsBuilder().setTopicId(partition.topic().toProto()).addPartitions(partition.index()));
        return ConsumerHeartbeat.newBuilder().setOwned(owned);
    }
}
