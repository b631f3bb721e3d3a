package io.keelson.client.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.Position;
import io.keelson.client.ReadException;
import io.keelson.client.Reason;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.client.session.Reply;
import io.keelson.model.PartitionId;
import io.keelson.proto.v1.CommitOffsetsRequest;
import io.keelson.proto.v1.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class GroupOffsetsTest extends InAGroup {
    @Test
    void anAutomaticCommitCoversOnlyWhatEarlierPollsReturned() {
        join("auto.commit.interval.ms=1000");
        pollFor(200);
        append(0, "b0");
        stage.loop.advance(1000);

        assertThat(reader.poll()).hasSize(1);
        stage.loop.advance(5000);
        assertThat(coordinator.committed()).isEqualTo(Map.of(0, 1L, 1, 1L));

        pollFor(5000);
        assertThat(coordinator.committed()).isEqualTo(Map.of(0, 2L, 1, 1L));
        assertThat(coordinator.commits).as("an idle member writes nothing").hasSize(2);
    }

    @Test
    void anAutomaticCommitThatFailsIsReportedAndMadeAgain() {
        join("auto.commit.interval.ms=1000");
        coordinator.commitFailure = request -> ErrorCode.COORDINATOR_FULL;
        pollFor(1200);
        assertThat(stage.troubles).extracting(Trouble::reason).containsExactly(Reason.COORDINATOR_FULL);

        coordinator.commitFailure = request -> null;
        pollFor(1000);
        assertThat(coordinator.committed()).isEqualTo(Map.of(0, 1L, 1, 1L));
    }

    @Test
    void nothingIsDeliveredUntilTheStartThatLatestChoseIsCommitted() {
        join("auto.offset.reset=latest", "default.api.timeout.ms=500");
        coordinator.commitFailure = request -> ErrorCode.COORDINATOR_UNAVAILABLE;
        pollFor(200);
        append(0, "b0");
        assertThat(pollFor(2000)).isEmpty();

        coordinator.commitFailure = request -> null;
        assertThat(pollFor(300)).containsExactly("b0");
        assertThat(coordinator.committed()).isEqualTo(Map.of(0, 1L, 1, 1L));
    }

    @Test
    void aPartitionAddedUnderTheGroupStartsAtItsBeginningAndAnotherNeedsASeek() {
        join("auto.offset.reset=none");
        coordinator.addedUnderGroup.add(new PartitionId(orders, 1).toProto());

        ReadException failure = assertThrows(ReadException.class, () -> pollFor(200));
        assertThat(failure.reason()).isEqualTo(Reason.NO_POSITION);
        assignment.seek(FIRST, Position.at(1));
        assertThat(pollFor(200)).containsExactly("a1");
    }

    @Test
    void aPartitionWaitsOutATransactionThatHoldsItsOffsetUnlessItIsSought() {
        join("default.api.timeout.ms=500");
        coordinator.fetchFailure = ErrorCode.OFFSETS_PENDING;
        assertThat(pollFor(2000)).isEmpty();
        assertThat(reader.position(FIRST)).isEmpty();
        assignment.seek(FIRST, Position.at(0));
        assertThat(pollFor(200)).containsExactly("a0");

        coordinator.fetchFailure = null;
        assertThat(pollFor(300)).containsExactly("a1");
    }

    @Test
    void commitsEndInOrderAndThoseThatWaitShareARequest() {
        join("enable.auto.commit=false");
        pollFor(200);
        events.clear();
        List<String> expected = new ArrayList<>();
        for (long offset = 1; offset <= 100; offset++) {
            commit(at(FIRST, offset));
            expected.add("committed " + offset);
        }
        Map<TopicPartition, OffsetAndMetadata> stored =
                stage.await(reply -> reader.committed(List.of(FIRST, SECOND), reply));

        assertThat(stored).containsOnlyKeys(FIRST);
        assertThat(stored.get(FIRST).offset()).isEqualTo(100);
        assertThat(events).isEqualTo(expected);
        assertThat(coordinator.commits).hasSize(1);
    }

    @Test
    void anOutageBuildsOnlyALimitedBacklog() {
        join("enable.auto.commit=false");
        pollFor(200);
        events.clear();
        coordinator.commitFailure = request -> ErrorCode.COORDINATOR_UNAVAILABLE;
        for (int offset = 1; offset <= Commits.MAX_QUEUED_OFFSETS + 1; offset++) {
            commit(at(FIRST, offset));
        }
        stage.loop.advance(100);
        assertThat(events).containsExactly("BUFFER_FULL");

        coordinator.commitFailure = request -> null;
        stage.loop.advance(2000);
        commit(at(FIRST, 7));
        stage.loop.advance(100);
        assertThat(events).endsWith("committed " + Commits.MAX_QUEUED_OFFSETS, "committed 7");
    }

    @Test
    void aPartitionThatAwaitsItsStartOutlastsTheLossOfEveryNode() {
        connect("default.api.timeout.ms=500");
        coordinator.fetchFailure = ErrorCode.OFFSETS_PENDING;
        reader.assign(List.of(FIRST));
        pollFor(200);
        cluster.nodes.keySet().forEach(stage::kill);
        assertThat(pollFor(3000)).isEmpty();

        coordinator.fetchFailure = null;
        startNodes();
        assertThat(pollFor(3000)).containsExactly("a0");
    }

    @Test
    void aBadCommitFailsAlone() {
        join("enable.auto.commit=false");
        pollFor(200);
        coordinator.commitFailure = request ->
                request.getOffsetsList().stream().anyMatch(offset -> offset.getOffset() == 2)
                        ? ErrorCode.INVALID_REQUEST
                        : null;
        commit(at(FIRST, 1));
        commit(at(SECOND, 2));
        commit(at(new TopicPartition("orders", 2), 1));
        commit(at(FIRST, 3));
        stage.loop.advance(100);

        assertThat(events).endsWith("committed 1", "INVALID_REQUEST", "PARTITION_NOT_OWNED", "committed 3");
        assertThat(coordinator.commits)
                .extracting(CommitOffsetsRequest::getSequence)
                .isSorted()
                .doesNotHaveDuplicates();
    }

    @Test
    void aCommitThatMayHaveArrivedSaysSo() {
        join("default.api.timeout.ms=500");
        pollFor(200);
        coordinator.commitFailure = request -> ErrorCode.COORDINATOR_UNAVAILABLE;

        assertThat(failureOfCommit(reader.progress())).isInstanceOf(OutcomeUnknownException.class);
    }

    @Test
    void aPositionInADeletedTopicIsNotCommittedForItsSuccessor() {
        connect("enable.auto.commit=false");
        reader.assign(List.of(FIRST));
        pollFor(200);
        Map<TopicPartition, OffsetAndMetadata> old = reader.progress();
        cluster.create("orders", 1);
        stage.loop.advance(100);

        assertThat(failureOfCommit(old).reason()).isEqualTo(Reason.TOPIC_DELETED);
        assertThat(coordinator.commits).isEmpty();
    }

    @Test
    void aConsumerThatAssignsCommitsWhatItDropsAndResumesThere() {
        connect();
        reader.assign(List.of(FIRST));
        pollFor(200);
        append(0, "b0");
        reader.assign(List.of());
        reader.assign(List.of(FIRST));

        assertThat(pollFor(200)).containsExactly("b0");
        assertThat(coordinator.commits.get(0).getMemberId()).isEmpty();
        assertThat(coordinator.commits.get(0).getOffsets(0).hasLeaderEpoch()).isTrue();
        assertThat(coordinator.heartbeats).isEmpty();
    }

    @Test
    void anOffsetThatRetentionHasOvertakenIsCountedWithTheRecordsMissed() {
        connect();
        stage.<Map<TopicPartition, OffsetAndMetadata>>await(reply -> reader.commit(at(FIRST, 0), reply));
        append(0, "b0");
        append(0, "c0");
        cluster.partition("orders", 0).startOffset = 2;
        reader.assign(List.of(FIRST));

        assertThat(pollFor(200)).containsExactly("c0");
        assertThat(stage.metrics.counter("consumer.records.missed").getCount()).isEqualTo(2);
    }

    private void commit(Map<TopicPartition, OffsetAndMetadata> offsets) {
        reader.commit(
                offsets,
                Reply.of(
                        done -> events.add(
                                "committed " + done.values().iterator().next().offset()),
                        failure -> events.add(failure.reason().name())));
    }
}
