package io.keelson.simulation;

import io.keelson.chaos.history.History;
import io.keelson.client.TopicPartition;
import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.Append;
import io.keelson.proto.peer.v1.LeaderFrame;
import io.keelson.proto.peer.v1.LeaderMessage;
import io.keelson.proto.v1.FetchRequest;
import io.keelson.proto.v1.FetchResponse;
import io.keelson.proto.v1.FetchResult;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.Subscribe;
import io.keelson.simulation.world.Host;
import io.keelson.simulation.world.Network;
import io.keelson.simulation.world.Timeline;
import io.keelson.wire.Route;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;

/**
 * Sees each log start as it is sent, so that the history can judge a deletion by the moment of its order. It also
 * checks that no leader orders more than it has committed, or serves what a confirmed trim has deleted.
 */
final class CleanupWatch implements Network.Tap {
    private final Timeline timeline;
    private final ImageWatch metadata;
    private final History history;

    /** @param trimOffset what had been confirmed when it was sent */
    private record Subscription(TopicPartition partition, long trimOffset) {}

    CleanupWatch(Timeline timeline, ImageWatch metadata, History history) {
        this.timeline = timeline;
        this.metadata = metadata;
        this.history = history;
    }

    @Override
    public BiConsumer<Host, Object> onLink(Route<?, ?> route, Host dialler, Host acceptor) {
        Map<Long, Subscription> subscriptions = new HashMap<>();
        return (sender, message) -> {
            if (message instanceof LeaderFrame frame) {
                frame.getMessagesList().forEach(each -> inspect(each, sender));
            } else if (message instanceof FetchRequest request) {
                for (Subscribe subscribe : request.getSubscribeList()) {
                    nameOf(subscribe.getPartition())
                            .ifPresent(name -> subscriptions.put(
                                    subscribe.getSubscription(),
                                    new Subscription(name, trimKnownTo(acceptor, subscribe, name))));
                }
            } else if (message instanceof FetchResponse response) {
                for (FetchResult result : response.getResultsList()) {
                    Subscription subscription = subscriptions.get(result.getSubscription());
                    if (subscription != null && result.getLogStartOffset() >= 0) {
                        inspect(result, subscription, sender);
                    }
                }
            }
        };
    }

    /** A leader that has been replaced need not have heard of it. */
    private long trimKnownTo(Host node, Subscribe subscribe, TopicPartition name) {
        return metadata.isCandidate(node, PartitionId.from(subscribe.getPartition()))
                ? history.allowances().confirmedTrim(name)
                : 0;
    }

    private void inspect(LeaderMessage message, Host leader) {
        Append append = message.getAppend();
        if (append.hasOrders()) {
            nameOf(message.getRound().getPartition())
                    .ifPresent(
                            name -> see(leader, name, append.getOrders().getStartOffset(), append.getHighWatermark()));
        }
    }

    private void inspect(FetchResult result, Subscription subscription, Host leader) {
        see(leader, subscription.partition, result.getLogStartOffset(), result.getHighWatermark());
        if (!result.hasFailure() && result.getLogStartOffset() < subscription.trimOffset) {
            throw new AssertionError("%s serves %s from offset %d, after a trim to %d was confirmed"
                    .formatted(leader, subscription.partition, result.getLogStartOffset(), subscription.trimOffset));
        }
    }

    private void see(Host leader, TopicPartition partition, long startOffset, long highWatermark) {
        if (startOffset > highWatermark) {
            throw new AssertionError("%s has %s start at offset %d, past its high watermark of %d"
                    .formatted(leader, partition, startOffset, highWatermark));
        }
        history.deletions().saw(leader.name(), partition, startOffset, timeline.wallClockMillis());
    }

    private Optional<TopicPartition> nameOf(PartitionRef ref) {
        PartitionId id = PartitionId.from(ref);
        return metadata.latest().topic(id.topic()).map(topic -> new TopicPartition(topic.name(), id.index()));
    }
}
