package io.keelson.client.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.ChangeResult;
import io.keelson.client.FakeCluster;
import io.keelson.client.KeelsonException;
import io.keelson.client.NewTopic;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.PartitionDescription;
import io.keelson.client.Reason;
import io.keelson.client.Stage;
import io.keelson.client.TopicChange;
import io.keelson.client.TopicDescription;
import io.keelson.client.TopicPartition;
import io.keelson.client.TopicSetting;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.settings.ClientSettings;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;

class AdminCoreTest {
    private final Stage stage = new Stage();
    private final FakeCluster cluster = stage.cluster;
    private final AdminCore admin = new AdminCore(stage.connect(Stage.settings(ClientSettings.CATALOG)));

    @Test
    void aCreationWhoseAnswerIsLostSucceedsOnRetryAndASecondOneIsRefused() {
        failNextChangesWith(ErrorCode.OUTCOME_UNKNOWN);
        create("orders");

        KeelsonException second = createFailure("orders");

        assertThat(second).isInstanceOf(NotWrittenException.class);
        assertThat(second.reason()).isEqualTo(Reason.TOPIC_EXISTS);
    }

    @Test
    void aRetriedDeletionSparesANewTopicOfTheSameName() {
        cluster.create("orders", 1);
        cluster.changeFailure = () -> {
            cluster.changeFailure = Optional::empty;
            stage.loop.execute(() -> cluster.create("orders", 5));
            return Optional.of(ErrorCode.OUTCOME_UNKNOWN);
        };

        stage.<ChangeResult>await(reply -> admin.deleteTopic("orders", reply));

        assertThat(cluster.topics.get("orders").partitions()).hasSize(5);
    }

    @Test
    void noQuorumSurfacesWithinSecondsWhileLooksStillWork() {
        cluster.create("orders", 1);
        cluster.hasQuorum = false;

        KeelsonException failure = createFailure("other");

        assertThat(failure).isInstanceOf(NotWrittenException.class);
        assertThat(failure.reason()).isEqualTo(Reason.NO_QUORUM);
        assertThat(stage.loop.nowMillis()).isBetween(3000L, 3500L);
        assertThat(stage.<ChangeResult>failureOf(reply -> admin.deleteTopic("orders", reply))
                        .reason())
                .isEqualTo(Reason.NO_QUORUM);
        assertThat(stage.await(admin::describeCluster).controller()).isEmpty();
        assertThat(stage.await(admin::describeAllTopics)).singleElement().matches(TopicDescription::mayBeStale);
    }

    @Test
    void oneAmbiguousAttemptKeepsAChangeUnknown() {
        failNextChangesWith(ErrorCode.OUTCOME_UNKNOWN, ErrorCode.INVALID_PARTITIONS);

        assertThat(createFailure("orders")).isInstanceOf(OutcomeUnknownException.class);
    }

    @Test
    void aChangeMovesOnFromANodeThatIsCutOff() {
        cluster.nodes.get(3).staleView =
                cluster.metadata(List.of()).toBuilder().clearControllerId().build();

        create("orders");

        assertThat(cluster.topics).containsKey("orders");
        assertThat(stage.loop.nowMillis()).isLessThan(500);
    }

    @Test
    void soDoesALook() {
        cluster.nodes.get(3).staleView =
                cluster.metadata(List.of()).toBuilder().clearControllerId().build();

        assertThat(stage.await(admin::describeCluster).controller()).isPresent();
    }

    @Test
    void aChangeMovesOnFromANodeThatFallsSilent() {
        stage.loop.advance(100);
        stage.silence(3);

        create("orders");

        assertThat(stage.loop.nowMillis()).isBetween(2000L, 2500L);
    }

    @Test
    void anInvalidNameIsRefusedWithoutAsking() {
        assertThat(createFailure("..").reason()).isEqualTo(Reason.INVALID_TOPIC_NAME);
        assertThat(stage.loop.nowMillis()).isZero();
    }

    @Test
    void anAlterationCarriesAllItsPartsAndReturnsTheWarnings() {
        TopicChange change =
                TopicChange.of("orders").withPartitions(4).withSetting("a", "1").withReset("b");

        ChangeResult result = stage.await(reply -> admin.alterTopic(change, reply));

        assertThat(result.warnings()).containsExactly("4 {a=1} [b]");
    }

    @Test
    void topicsAreDescribedInTheOrderAskedFor() {
        cluster.create("a", 1);
        cluster.elect(cluster.create("b", 2).partitions().get(1), null);

        List<TopicDescription> topics = stage.await(reply -> admin.describeTopics(List.of("b", "a"), reply));

        assertThat(topics).extracting(TopicDescription::name).containsExactly("b", "a");
        assertThat(topics.get(0).partitions())
                .extracting(PartitionDescription::leader)
                .containsExactly(OptionalInt.of(1), OptionalInt.empty());
        assertThat(topics.get(0).settings()).containsExactly(new TopicSetting("max.message.bytes", "1048576", true));
        assertThat(stage.<List<TopicDescription>>failureOf(reply -> admin.describeTopics(List.of("a", "c"), reply))
                        .reason())
                .isEqualTo(Reason.UNKNOWN_TOPIC);

        stage.<ChangeResult>await(reply -> admin.electUncleanLeader(new TopicPartition("b", 1), reply));
        assertThat(cluster.partition("b", 1).leader).isNotNull();
    }

    private void failNextChangesWith(ErrorCode... codes) {
        Deque<ErrorCode> left = new ArrayDeque<>(List.of(codes));
        cluster.changeFailure = () -> Optional.ofNullable(left.poll());
    }

    private void create(String name) {
        stage.<ChangeResult>await(reply -> admin.createTopic(NewTopic.named(name), reply));
    }

    private KeelsonException createFailure(String name) {
        return stage.<ChangeResult>failureOf(reply -> admin.createTopic(NewTopic.named(name), reply));
    }
}
