package io.keelson.client.group;

import io.keelson.client.KeelsonException;
import io.keelson.client.TopicPartition;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import io.keelson.client.session.TopicView;
import io.keelson.model.TopicId;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;

/** Finds the topic ids by which a coordinator knows some partitions. Runs on the loop. */
final class TopicIds {
    private final Map<String, TopicId> found;
    private final Reply<Map<String, TopicId>> reply;
    private int left;

    private TopicIds(Map<String, TopicId> known, int missing, Reply<Map<String, TopicId>> reply) {
        this.found = new TreeMap<>(known);
        this.left = missing;
        this.reply = reply;
    }

    /** Adds the ids of the partitions' topics to those that are known. The reply may come before this returns. */
    static void find(
            ClusterSession session,
            Collection<TopicPartition> partitions,
            Map<String, TopicId> known,
            long timeoutMillis,
            Reply<Map<String, TopicId>> reply) {
        Map<String, Integer> highest = new TreeMap<>();
        partitions.stream()
                .filter(partition -> !known.containsKey(partition.topic()))
                .forEach(partition -> highest.merge(partition.topic(), partition.partition(), Math::max));
        if (highest.isEmpty()) {
            reply.succeed(known);
            return;
        }
        TopicIds search = new TopicIds(known, highest.size(), reply);
        highest.forEach((topic, partition) ->
                session.lookUp(topic, partition, false, timeoutMillis, Reply.of(search::onFound, search::onFailure)));
    }

    private void onFound(TopicView topic) {
        found.put(topic.name(), topic.id());
        if (--left == 0) {
            reply.succeed(found);
        }
    }

    private void onFailure(KeelsonException failure) {
        if (left > 0) {
            left = 0;
            reply.fail(failure);
        }
    }
}
