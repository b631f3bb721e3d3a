package io.keelson.client.session;

import io.keelson.loop.Alarm;
import io.keelson.loop.Deferred;
import io.keelson.loop.Loop;
import io.keelson.model.Address;
import io.keelson.proto.v1.Metadata;
import io.keelson.proto.v1.WatchMetadataRequest;
import io.keelson.proto.v1.WatchMetadataResponse;
import io.keelson.wire.Closure;
import io.keelson.wire.Dialer;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the {@link ClusterView} current from one stream to any node. To change node it opens a second stream, the
 * scout, and keeps the first until the second has proved better. Runs on the client's loop.
 */
final class MetadataWatch {
    private static final long SCOUT_PATIENCE_MILLIS = 5000;
    private static final long SCOUT_INTERVAL_MILLIS = 300;

    private final Loop loop;
    private final Dialer dialer;
    private final ClusterView view;
    private final Contacts contacts;
    private final Runnable onChange;
    private final Backoff backoff;
    private final Deferred request;
    private boolean createsTopics;
    private @Nullable Feed current;
    private @Nullable Feed scout;
    private long nextScoutMillis;

    MetadataWatch(
            Loop loop,
            Dialer dialer,
            ClusterView view,
            Contacts contacts,
            Function<Runnable, Backoff> backoffs,
            Runnable onChange) {
        this.loop = loop;
        this.dialer = dialer;
        this.view = view;
        this.contacts = contacts;
        this.onChange = onChange;
        this.backoff = backoffs.apply(this::sendScout);
        this.request = new Deferred(loop, () -> feeds().forEach(Feed::request));
        sendScout();
    }

    /** The node that is being watched, which is alive and of the right cluster. */
    Optional<Address> node() {
        return Optional.ofNullable(current).map(feed -> feed.address);
    }

    void watch(String topic, boolean createIfMissing) {
        createsTopics |= createIfMissing;
        if (view.watch(topic)) {
            request.request();
        }
    }

    /** Whether another node might know better than the one being watched. */
    boolean isInDoubt() {
        return current != null && (!view.hasQuorum() || current.offset < view.offset());
    }

    /** Moves to another node, if it turns out to have a controller or newer metadata. */
    void tryAnotherNode() {
        if (current != null && loop.nowMillis() >= nextScoutMillis) {
            nextScoutMillis = loop.nowMillis() + SCOUT_INTERVAL_MILLIS;
            sendScout();
        }
    }

    void close() {
        backoff.reset();
        feeds().forEach(Feed::close);
    }

    private List<Feed> feeds() {
        return Stream.of(current, scout).filter(Objects::nonNull).toList();
    }

    private void sendScout() {
        if (scout == null) {
            contacts.next(node().orElse(null)).ifPresent(address -> scout = new Feed(address));
        }
    }

    private final class Feed implements Link.Listener<WatchMetadataResponse> {
        private final Address address;
        private final Link<WatchMetadataRequest> link;
        private final Alarm patience;
        private long offset = -1;

        Feed(Address address) {
            this.address = address;
            this.link = dialer.dial(address, Route.WATCH_METADATA, this);
            this.patience = loop.schedule(SCOUT_PATIENCE_MILLIS, () -> giveUp("it has not joined a cluster yet"));
            request();
        }

        void request() {
            // Asked for at other times, creation would bring back a topic that was deleted on purpose.
            link.send(WatchMetadataRequest.newBuilder()
                    .addAllTopics(view.watched())
                    .setCreateMissing(createsTopics && view.lacksATopic())
                    .build());
        }

        @Override
        public void onMessage(WatchMetadataResponse response) {
            contacts.answered();
            Metadata metadata = response.getMetadata();
            if (metadata.getClusterId().isEmpty()) {
                return;
            }
            if (!view.isEmpty() && !metadata.getClusterId().equals(view.clusterId())) {
                contacts.metStranger();
                giveUp("it belongs to cluster " + metadata.getClusterId());
                return;
            }
            offset = metadata.getOffset();
            if (this == scout && !takeOver(metadata)) {
                close();
                return;
            }
            view.apply(metadata);
            onChange.run();
        }

        @Override
        public void onClosed(Closure closure) {
            boolean wasCurrent = this == current;
            close();
            if (current != null) {
                return;
            }
            // A stream that worked is redialled after a wait too, in case its node ends every stream at once.
            if (contacts.failed(address, closure) || contacts.haveAllFailed() || wasCurrent) {
                backoff.start();
            } else {
                sendScout();
            }
            onChange.run();
        }

        private boolean takeOver(Metadata metadata) {
            if (current != null) {
                if (offset < view.offset() || (offset == view.offset() && !metadata.hasControllerId())) {
                    return false;
                }
                current.close();
            }
            patience.cancel();
            backoff.reset();
            contacts.succeeded();
            current = this;
            scout = null;
            return true;
        }

        private void giveUp(String why) {
            onClosed(new Closure(Closure.Kind.ABORTED, why));
        }

        void close() {
            patience.cancel();
            link.close();
            if (this == current) {
                current = null;
            } else if (this == scout) {
                scout = null;
            }
        }
    }
}
