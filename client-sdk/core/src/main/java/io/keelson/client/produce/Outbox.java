package io.keelson.client.produce;

import static java.util.Objects.requireNonNull;

import io.keelson.client.KeelsonException;
import io.keelson.client.Trouble;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Diagnosis;
import io.keelson.client.session.Reply;
import io.keelson.client.session.TopicView;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes records, topic by topic, until it is shut. A producer has one, or one for each transaction, so a sender that
 * was held up cannot stray into a later transaction. Runs on the loop, except where a method says otherwise.
 */
public final class Outbox {
    private final ClusterSession session;
    private final Function<TopicView, TopicLanes> newTopic;
    private final Map<String, TopicLanes> topics = new TreeMap<>();
    private final Map<String, TopicBuffer> buffers = new ConcurrentHashMap<>();
    private @Nullable Trouble shutBy;

    Outbox(ClusterSession session, Function<TopicView, TopicLanes> newTopic) {
        this.session = session;
        this.newTopic = newTopic;
    }

    /** The topic's buffer, if it has been looked up and not deleted since. Any thread may call this. */
    public @Nullable TopicBuffer bufferOf(String topic) {
        return buffers.get(topic);
    }

    /** Gets the topic's buffer, once the topic is known to have that partition. If it is, the reply comes at once. */
    public void lookUp(String topic, int partition, long timeoutMillis, Reply<TopicBuffer> reply) {
        session.lookUp(topic, partition, true, timeoutMillis, Reply.of(view -> open(view, reply), reply::fail));
    }

    void endLinger() {
        topics.values().forEach(topic -> topic.buffer().closeAll());
    }

    /** Refuses later records, and sends the earlier ones without lingering. */
    void shut(Trouble why) {
        shutBy = why;
        topics.values().forEach(topic -> topic.buffer().shut(why));
    }

    /** Refuses later records, and fails the earlier ones that have not ended. */
    void failAll(Trouble why) {
        shutBy = why;
        topics.values().forEach(topic -> topic.end(why));
    }

    void onMetadata() {
        for (String name : List.copyOf(topics.keySet())) {
            TopicLanes topic = requireNonNull(topics.get(name));
            session.view().topic(name, topic.buffer().topic().id()).ifPresentOrElse(topic::update, () -> {
                topics.remove(name);
                buffers.remove(name);
                topic.end(Diagnosis.topicDeleted(name));
            });
        }
    }

    private void open(TopicView view, Reply<TopicBuffer> reply) {
        if (shutBy != null) {
            reply.fail(new KeelsonException(shutBy.reason(), shutBy.message()));
            return;
        }
        TopicBuffer buffer = topics.computeIfAbsent(view.name(), name -> newTopic.apply(view))
                .buffer();
        buffers.put(view.name(), buffer);
        reply.succeed(buffer);
    }
}
