package io.keelson.quorum.image;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.proto.peer.v1.MetadataRecord;
import io.keelson.proto.peer.v1.PartitionChanged;
import io.keelson.proto.peer.v1.PartitionRecord;
import io.keelson.proto.peer.v1.TopicCreated;
import io.keelson.proto.peer.v1.TopicDeleted;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ImageReplayTest {
    private final ImageReplay replay = new ImageReplay(() -> {});
    private long index;

    @Test
    void catchingUpDoesNotCopyEveryTopicForEachEntry() {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        long beforeBytes = threads.getCurrentThreadAllocatedBytes();

        IntStream.range(0, 10_000).forEach(id -> create(id, "t" + id));
        IntStream.range(0, 5_000).forEach(this::delete);

        assertThat(replay.image().topicsByName()).hasSize(5_000);
        assertThat(threads.getCurrentThreadAllocatedBytes() - beforeBytes).isLessThan(500L << 20);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void idThatHasBeenForgottenCanReturnWhetherOrNotAnImageWasBuiltMeanwhile(boolean buildsImage) {
        create(0, "first");
        replay.image();
        delete(0);
        for (int id = 1; id <= MetadataImage.MAX_DELETED_TOPICS; id++) {
            create(id, "brief");
            delete(id);
        }
        if (buildsImage) {
            replay.image();
        }

        create(0, "second");

        assertThat(replay.image().topicsByName()).containsOnlyKeys("second");
        assertThat(replay.image().offset()).isEqualTo(index);
    }

    private void create(int number, String name) {
        TopicId id = new TopicId(0, number);
        apply(
                MetadataRecord.newBuilder()
                        .setTopicCreated(
                                TopicCreated.newBuilder().setId(id.toProto()).setName(name))
                        .build(),
                MetadataRecord.newBuilder()
                        .setPartitionChanged(PartitionChanged.newBuilder()
                                .setPartition(new PartitionId(id, 0).toProto())
                                .setState(PartitionRecord.newBuilder()
                                        .addReplicas(1)
                                        .setLeader(PartitionState.NO_LEADER)))
                        .build());
    }

    private void delete(int number) {
        apply(MetadataRecord.newBuilder()
                .setTopicDeleted(TopicDeleted.newBuilder().setId(new TopicId(0, number).toProto()))
                .build());
    }

    private void apply(MetadataRecord... records) {
        replay.apply(++index, MetadataFormat.entry(1, List.of(records)));
    }
}
