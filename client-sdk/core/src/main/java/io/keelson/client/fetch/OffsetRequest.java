package io.keelson.client.fetch;

import io.keelson.client.KeelsonException;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import io.keelson.loop.Alarm;
import io.keelson.model.TopicId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** One caller's question about several partitions, which is answered whole or fails whole. Runs on the loop. */
final class OffsetRequest {
    private final ClusterSession session;
    private final OffsetSearches searches;
    private final Reply<Map<TopicPartition, FoundOffset>> reply;
    private final NavigableMap<TopicPartition, FoundOffset> found = new TreeMap<>();
    private final NavigableMap<TopicPartition, OffsetSearches.Search> searching = new TreeMap<>();
    private final List<Alarm> pending = new ArrayList<>();
    private int left;

    OffsetRequest(ClusterSession session, OffsetSearches searches, Reply<Map<TopicPartition, FoundOffset>> reply) {
        this.session = session;
        this.searches = searches;
        this.reply = reply;
    }

    void start(NavigableMap<TopicPartition, OffsetTarget> targets) {
        left = targets.size();
        if (left == 0) {
            reply.succeed(found);
            return;
        }
        int timeoutMillis = session.options().apiTimeoutMillis();
        targets.forEach((partition, target) -> {
            if (left > 0) {
                pending.add(session.lookUp(
                        partition.topic(),
                        partition.partition(),
                        false,
                        timeoutMillis,
                        Reply.of(topic -> search(partition, topic.id(), target), this::fail)));
            }
        });
        if (left > 0) {
            pending.add(session.loop().schedule(timeoutMillis, this::timeOut));
        }
    }

    private void search(TopicPartition partition, TopicId topicId, OffsetTarget target) {
        searching.put(
                partition,
                searches.start(partition, topicId, target, Reply.of(offset -> onFound(partition, offset), this::fail)));
    }

    private void onFound(TopicPartition partition, Optional<FoundOffset> offset) {
        searching.remove(partition);
        offset.ifPresent(value -> found.put(partition, value));
        if (--left == 0) {
            pending.forEach(Alarm::cancel);
            reply.succeed(found);
        }
    }

    private void timeOut() {
        Trouble why = searching.values().stream()
                .findFirst()
                .map(OffsetSearches.Search::trouble)
                .orElseGet(() -> session.diagnosis().ofCluster(null));
        fail(new KeelsonException(why.reason(), why.message()));
    }

    private void fail(KeelsonException failure) {
        left = 0;
        pending.forEach(Alarm::cancel);
        searching.values().forEach(OffsetSearches.Search::cancel);
        reply.fail(failure);
    }
}
