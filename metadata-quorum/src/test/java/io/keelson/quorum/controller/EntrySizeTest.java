package io.keelson.quorum.controller;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.keelson.model.Limits;
import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.MoveRecord;
import io.keelson.proto.peer.v1.PartitionRequestBatch;
import io.keelson.proto.peer.v1.ReportDamage;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Failure;
import io.keelson.quorum.image.Candidate;
import io.keelson.quorum.image.ImageDraft;
import io.keelson.quorum.image.MetadataFormat;
import io.keelson.quorum.image.MetadataRecords;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.raft.RaftNode;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** An entry over Raft's limit would halt the controller, and then each successor that decided the same. */
class EntrySizeTest {
    @Test
    void factorIsLimitedHoweverManyNodesThereAre() {
        ControllerStage stage = new ControllerStage();
        stage.start(IntStream.rangeClosed(1, 16).toArray());

        Failure failure = stage.create(
                        ControllerStage.ORDERS,
                        CreateTopicRequest.newBuilder().setName("orders").setReplicationFactor(16))
                .getFailure();

        assertThat(failure.getCode()).isEqualTo(ErrorCode.INVALID_REPLICATION_FACTOR);
        assertThat(failure.getMessage()).contains("1 to 15");
    }

    @Test
    void partitionThatChangesSeveralTimesInADecisionTakesOneRecord() {
        ControllerStage stage = ControllerStage.withOrders();
        for (int id = 1; id <= 2; id++) {
            stage.controller()
                    .onPartitionRequests(
                            stage.image(),
                            id,
                            PartitionRequestBatch.newBuilder()
                                    .setNodeEpoch(stage.node(id).epoch())
                                    .addRequests(stage.request().setReportDamage(ReportDamage.getDefaultInstance()))
                                    .build());
        }

        assertThat(stage.decide(Optional.empty()).records()).hasSize(1);
        assertThat(stage.orders().leader()).isEqualTo(3);
        assertThat(stage.orders().leaderEpoch()).isEqualTo(2);
    }

    @Test
    void largestRecordForEachPartitionOfAFullClusterFits() {
        ControllerStage stage = ControllerStage.withOrders();
        List<Integer> replicas = IntStream.range(0, Limits.MAX_REPLICAS)
                .mapToObj(rank -> Integer.MAX_VALUE - rank)
                .toList();
        String damage = "x".repeat(Limits.MAX_DAMAGE_CHARS);
        List<Candidate> lost = replicas.stream()
                .map(id -> new Candidate(id, 1L << 40, true, damage))
                .toList();
        PartitionState largest = new PartitionState(
                replicas,
                PartitionState.NO_LEADER,
                Integer.MAX_VALUE,
                Integer.MAX_VALUE,
                replicas.size(),
                List.of(),
                lost,
                Optional.empty(),
                true);
        Decision decision = new Decision(stage.image());

        // One topic stands for its share of the cluster.
        for (int index = 0; index < Limits.MAX_PARTITIONS_PER_TOPIC; index++) {
            decision.add(MetadataRecords.partitionChanged(new PartitionId(ControllerStage.ORDERS, index), largest));
        }

        ByteString entry = MetadataFormat.entry(1, decision.records());
        int topicCount = Limits.MAX_PARTITIONS_PER_CLUSTER / Limits.MAX_PARTITIONS_PER_TOPIC;
        int moveBytes = MoveRecord.newBuilder()
                        .addAllFrom(replicas)
                        .addAllTo(replicas)
                        .setEpoch(Integer.MAX_VALUE)
                        .build()
                        .getSerializedSize()
                + 4;
        assertThat((long) entry.size() * topicCount + (long) Limits.MAX_MOVES * moveBytes)
                .isLessThan(RaftNode.MAX_ENTRY_BYTES);
        ImageDraft replayed = MetadataFormat.replay(new ImageDraft(stage.image(), Long.MAX_VALUE), entry);
        assertThat(replayed.partition(new PartitionId(ControllerStage.ORDERS, 0))
                        .orElseThrow()
                        .eligible())
                .hasSameSizeAs(lost)
                .allMatch(Candidate::lost);
    }
}
