package io.keelson.client.fetch;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import io.keelson.client.Position;
import io.keelson.client.TopicPartition;
import io.keelson.client.Trouble;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * The half of a consumer that talks to the cluster; an {@link Assignment} is the other. Make it and call it on the
 * session's loop.
 */
public final class Fetcher {
    private final ClusterSession session;
    private final ConsumerOptions options;
    private final Prefetch prefetch;
    private final OffsetSearches searches;
    private final Counter resets;
    private final Counter missed;
    private final Counter overtakings;

    public Fetcher(ClusterSession session, ConsumerOptions options, MetricRegistry registry) {
        this.session = session;
        this.options = options;
        this.prefetch = new Prefetch(session, options);
        this.searches = new OffsetSearches(session, options.isolation());
        this.resets = registry.counter("consumer.offset.resets");
        this.missed = registry.counter("consumer.records.missed");
        this.overtakings = registry.counter("consumer.tombstones.missed");
        registry.registerGauge("consumer.prefetch.bytes", prefetch::heldBytes);
        session.onMetadata(() -> List.copyOf(prefetch.feeds()).forEach(Feed::onMetadata));
        session.observe(this::explainHoldUp);
    }

    /** Finds an offset in each partition. One with no record as late as the time asked for is left out. */
    public void findOffsets(Map<TopicPartition, OffsetTarget> targets, Reply<Map<TopicPartition, FoundOffset>> reply) {
        new OffsetRequest(session, searches, reply).start(new TreeMap<>(targets));
    }

    /** Why a feed may not have found its offset in the partition yet. */
    public Trouble troubleIn(TopicPartition partition) {
        return searches.troubleIn(partition).orElseGet(() -> session.diagnosis().ofRead(partition, null));
    }

    ClusterSession session() {
        return session;
    }

    ConsumerOptions options() {
        return options;
    }

    Prefetch prefetch() {
        return prefetch;
    }

    OffsetSearches searches() {
        return searches;
    }

    Counter resets() {
        return resets;
    }

    Counter missed() {
        return missed;
    }

    Counter overtakings() {
        return overtakings;
    }

    private void explainHoldUp() {
        if (!prefetch.isFull()) {
            prefetch.feeds().stream()
                    .filter(feed -> feed.heldUpSinceMillis() != Long.MAX_VALUE)
                    .min(Comparator.comparingLong(Feed::heldUpSinceMillis))
                    .ifPresent(feed -> session.heldUpSince(feed.heldUpSinceMillis(), feed::trouble));
        }
    }

    /** The position has the topic's id, as this client then knows it. */
    public void findEnd(TopicPartition partition, Reply<Position> reply) {
        findOffsets(
                Map.of(partition, OffsetTarget.END),
                Reply.of(
                        found -> reply.succeed(Positions.of(
                                requireNonNull(found.get(partition)).offset(),
                                -1,
                                session.view()
                                        .topic(partition.topic())
                                        .map(topic -> topic.id().toString())
                                        .orElse(null))),
                        reply::fail));
    }
}
