package io.keelson.client.produce;

import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.TopicView;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Takes the batches of one topic over from its {@link TopicBuffer}, and gives each to its lane. Runs on the loop. */
final class TopicLanes {
    private final ClusterSession session;
    private final ProducerOptions options;
    private final Dispatch dispatch;
    private final Supplier<Numbering> numberings;
    private final TopicBuffer buffer;
    private final NavigableMap<Integer, Lane> lanes = new TreeMap<>();
    private @Nullable Trouble endedBy;

    TopicLanes(
            TopicView topic,
            ClusterSession session,
            ProducerOptions options,
            Dispatch dispatch,
            BufferBudget budget,
            Supplier<Numbering> numberings) {
        this.numberings = numberings;
        this.session = session;
        this.options = options;
        this.dispatch = dispatch;
        this.buffer =
                new TopicBuffer(topic, options, budget, session.random().nextInt(1 << 20), new TopicBuffer.Listener() {
                    @Override
                    public void onOpened(Batch batch) {
                        session.loop().execute(() -> begin(batch));
                    }

                    @Override
                    public void onSealed(Batch batch) {
                        session.loop().execute(() -> laneOf(batch).advance());
                    }
                });
        update(topic);
    }

    TopicBuffer buffer() {
        return buffer;
    }

    void update(TopicView topic) {
        buffer.update(
                topic,
                IntStream.range(0, topic.partitions().size())
                        .filter(index -> session.view().hasLiveLeader(new TopicPartition(topic.name(), index)))
                        .toArray());
    }

    /** Fails what is pending, and whatever else is sent through this buffer. */
    void end(Trouble why) {
        endedBy = why;
        buffer.shut(why);
        lanes.values().forEach(lane -> lane.failAll(why));
    }

    private void begin(Batch batch) {
        Delivery delivery = dispatch.begin(batch, laneOf(batch));
        if (endedBy != null) {
            delivery.lane.failAll(endedBy);
        } else if (!batch.isSealed()) {
            delivery.linger = session.loop().schedule(options.lingerMillis(), () -> buffer.close(batch));
        }
    }

    private Lane laneOf(Batch batch) {
        TopicView topic = buffer.topic();
        return lanes.computeIfAbsent(
                batch.partition(),
                index -> new Lane(
                        new TopicPartition(topic.name(), index),
                        topic.id(),
                        session,
                        options,
                        dispatch,
                        numberings.get()));
    }
}
