package io.keelson.client.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static org.assertj.core.api.Assertions.tuple;

import io.keelson.client.FakeCluster;
import io.keelson.client.FakePartition;
import io.keelson.client.KeelsonException;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.Reason;
import io.keelson.client.Stage;
import io.keelson.client.StorageDescription;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.settings.ClientSettings;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StorageCallsTest {
    private static final TopicPartition FIRST = new TopicPartition("orders", 0);
    private static final TopicPartition SECOND = new TopicPartition("orders", 1);

    private final Stage stage = new Stage();
    private final FakeCluster cluster = stage.cluster;
    private final AdminCore admin = new AdminCore(stage.connect(Stage.settings(ClientSettings.CATALOG)));
    private final FakePartition first = cluster.create("orders", 2).partitions().get(0);
    private final FakePartition second = cluster.partition("orders", 1);

    @BeforeEach
    void fill() {
        cluster.elect(second, 2);
        cluster.append(first, "a", "b", "c");
        cluster.append(second, "d", "e", "f");
    }

    @Test
    void eachLeaderTrimsItsOwnPartitionAndAStartNeverGoesBack() {
        second.startOffset = 2;

        assertThat(trim(Map.of(FIRST, 3L, SECOND, 1L))).containsExactly(entry(FIRST, 3L), entry(SECOND, 2L));
        assertThat(trim(Map.of())).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aTrimFollowsTheLeaderFromANodeThatIsDeadOrSilent(boolean isDead) {
        if (isDead) {
            stage.kill(1);
        } else {
            stage.silence(1);
        }
        stage.loop.schedule(700, () -> cluster.elect(first, 2));

        assertThat(trim(Map.of(FIRST, 2L))).containsExactly(entry(FIRST, 2L));
        assertThat(stage.loop.nowMillis()).isBetween(700L, 1000L);
    }

    @Test
    void aRetriedTrimSparesANewTopicOfTheSameName() {
        stage.kill(1);
        stage.loop.schedule(300, () -> {
            cluster.delete("orders");
            FakePartition successor = cluster.create("orders", 1).partitions().get(0);
            cluster.append(successor, "x", "y");
            cluster.elect(successor, 2);
        });

        assertThat(failureToTrim(Map.of(FIRST, 2L)).reason()).isEqualTo(Reason.TOPIC_DELETED);
        assertThat(cluster.partition("orders", 0).startOffset).isZero();
    }

    @Test
    void aTrimIsCertainlyNotDoneOnlyIfNoPartitionMayHaveObeyed() {
        assertThat(failureToTrim(Map.of(FIRST, 4L))).isInstanceOf(NotWrittenException.class);
        assertThat(failureToTrim(Map.of(FIRST, 1L, new TopicPartition("orders", 2), 1L)))
                .isInstanceOf(NotWrittenException.class)
                .hasMessageContaining("no partition 2");
        assertThat(first.startOffset).isZero();

        KeelsonException partly = failureToTrim(Map.of(FIRST, 4L, SECOND, 1L));

        assertThat(partly)
                .isInstanceOf(OutcomeUnknownException.class)
                .hasMessageContainingAll("orders-0", "1 of the 2");
        assertThat(partly.reason()).isEqualTo(Reason.OFFSET_OUT_OF_RANGE);
        assertThat(second.startOffset).isEqualTo(1);
    }

    @Test
    void aTrimThatIsNeverConfirmedEndsUnknown() {
        first.storageFailure = ErrorCode.OUTCOME_UNKNOWN;
        stage.loop.schedule(100, () -> cluster.elect(first, null));

        KeelsonException failure = failureToTrim(Map.of(FIRST, 1L));

        assertThat(failure).isInstanceOf(OutcomeUnknownException.class);
        assertThat(failure.reason()).isEqualTo(Reason.NO_LEADER);
        assertThat(stage.troubles).extracting(Trouble::reason).contains(Reason.NO_LEADER);
    }

    @Test
    void aWrongPolicyIsReportedUnlessTheLeaderSoonHearsOfAChange() {
        first.storageFailure = ErrorCode.WRONG_CLEANUP_POLICY;

        KeelsonException failure =
                stage.<List<StorageDescription>>failureOf(reply -> admin.compact(List.of(FIRST), reply));
        assertThat(failure).isInstanceOf(NotWrittenException.class);
        assertThat(failure.reason()).isEqualTo(Reason.WRONG_CLEANUP_POLICY);

        stage.loop.schedule(100, () -> first.storageFailure = null);
        assertThat(stage.<List<StorageDescription>>await(reply -> admin.compact(List.of(FIRST), reply)))
                .extracting(StorageDescription::compactionTargetOffset)
                .containsExactly(3L);
    }

    @Test
    void storageIsDescribedInOrderAndCountsOnlyInSyncReplicasAsYetToCompact() {
        List<StorageDescription> storage = stage.await(reply -> admin.describeStorage(List.of(SECOND, FIRST), reply));

        assertThat(storage)
                .extracting(StorageDescription::topicPartition, StorageDescription::leader)
                .containsExactly(tuple(FIRST, 1), tuple(SECOND, 2));
        assertThat(storage.get(0).replicasYetToCompact(3)).containsExactly(1, 8);
        assertThat(storage.get(0).replicasYetToCompact(0)).isEmpty();
    }

    private Map<TopicPartition, Long> trim(Map<TopicPartition, Long> offsets) {
        return stage.await(reply -> admin.trim(offsets, reply));
    }

    private KeelsonException failureToTrim(Map<TopicPartition, Long> offsets) {
        return stage.<Map<TopicPartition, Long>>failureOf(reply -> admin.trim(offsets, reply));
    }
}
