package io.keelson.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.model.Refusal;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.TopicInfo;
import io.keelson.proto.v1.WatchMetadataRequest;
import io.keelson.proto.v1.WatchMetadataResponse;
import io.keelson.wire.Route;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class MetadataSessionTest {
    private final TestNode node = new TestNode(Map.of("auto.create.topics.enable", "true"));
    private final Client<WatchMetadataRequest, WatchMetadataResponse> watcher = node.dial(Route.WATCH_METADATA);

    @Test
    void aWatcherHearsOfItsOwnTopicsOnly() {
        watch("orders", false);
        assertThat(latest().getFailure().getCode()).isEqualTo(ErrorCode.UNKNOWN_TOPIC);

        node.createTopic("other", 1);
        assertThat(heard()).hasSize(1);

        node.createTopic("orders", 2);
        assertThat(latest().getPartitionsCount()).isEqualTo(2);
    }

    @Test
    void aMissingTopicIsCreatedOnRequest() {
        watch("orders", true);

        assertThat(latest().getPartitionsCount()).isEqualTo(1);
    }

    @Test
    void aSlowWatcherSkipsToTheLatestState() {
        node.createTopic("orders", 1);
        watch("orders", false);
        watcher.link.pause();
        for (int partitions = 2; partitions <= 30; partitions++) {
            node.call(
                    Route.ALTER_TOPIC,
                    AlterTopicRequest.newBuilder()
                            .setName("orders")
                            .setPartitions(partitions)
                            .build());
        }

        watcher.link.resume();

        node.await("the latest state", () -> latest().getPartitionsCount() == 30);
        assertThat(heard()).hasSizeLessThan(15);
    }

    @Test
    void aNodeThatRefusesEveryLookUpStillAnswersEachRequestAndDoesNotSpin() {
        node.stop();

        watch("first", false);
        watch("second", false);

        assertThat(latest().getName()).isEqualTo("second");
        assertThat(Refusal.from(latest().getFailure()).isRetriable()).isTrue();
    }

    @Test
    void tooManyTopicsEndTheStream() {
        watcher.link.send(WatchMetadataRequest.newBuilder()
                .addAllTopics(Collections.nCopies(ClientApi.MAX_TOPICS + 1, "a"))
                .build());

        node.await("the end of the stream", () -> watcher.closure != null);

        assertThat(watcher.closure.description()).contains("at most 10000 topics");
    }

    private void watch(String topic, boolean createMissing) {
        watcher.link.send(WatchMetadataRequest.newBuilder()
                .addTopics(topic)
                .setCreateMissing(createMissing)
                .build());
        node.loop.advance(100);
    }

    private List<TopicInfo> heard() {
        return watcher.all(response -> response.getMetadata().getTopicsList());
    }

    private TopicInfo latest() {
        return heard().get(heard().size() - 1);
    }
}
