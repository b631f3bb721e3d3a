package io.keelson.client.fetch;

import io.keelson.client.session.Backoff;
import io.keelson.client.session.ClusterSession;
import io.keelson.loop.Deferred;
import io.keelson.model.Address;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.Credit;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.FetchPacing;
import io.keelson.proto.v1.FetchRequest;
import io.keelson.proto.v1.FetchResponse;
import io.keelson.proto.v1.FetchResult;
import io.keelson.proto.v1.Subscribe;
import io.keelson.wire.Closure;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The link to one leader and the subscriptions on it. One turn's changes go in one request. Runs on the loop. */
final class FetchStream implements Link.Listener<FetchResponse> {
    private final Address address;
    private final ClusterSession session;
    private final FetchPacing pacing;
    private final BooleanSupplier isFull;
    private final Deferred send;
    private final Backoff redial;
    private final Map<Long, Feed> feeds = new LinkedHashMap<>();
    private final Map<Long, Subscribe> subscribing = new LinkedHashMap<>();
    private final Map<Long, Integer> credits = new LinkedHashMap<>();
    private final List<Long> unsubscribing = new ArrayList<>();
    private @Nullable Link<FetchRequest> link;
    private long nextSubscription = 1;

    FetchStream(Address address, ClusterSession session, ConsumerOptions options, BooleanSupplier isFull) {
        this.address = address;
        this.session = session;
        this.isFull = isFull;
        this.pacing = FetchPacing.newBuilder()
                .setMinBytes(options.minBytes())
                .setMaxWaitMillis(options.maxWaitMillis())
                .build();
        this.send = new Deferred(session.loop(), this::send);
        this.redial = session.backoff(this::send);
    }

    long subscribe(Feed feed, Subscribe.Builder request) {
        long subscription = nextSubscription++;
        feeds.put(subscription, feed);
        subscribing.put(subscription, request.setSubscription(subscription).build());
        send.request();
        return subscription;
    }

    void unsubscribe(long subscription) {
        feeds.remove(subscription);
        credits.remove(subscription);
        if (subscribing.remove(subscription) == null) {
            unsubscribing.add(subscription);
            send.request();
        }
    }

    void grant(long subscription, int sizeBytes) {
        credits.merge(subscription, sizeBytes, Integer::sum);
        send.request();
    }

    void applyBrake() {
        if (link != null && isFull.getAsBoolean()) {
            link.pause();
        } else if (link != null) {
            link.resume();
        }
    }

    @Override
    public void onReady() {
        send.request();
    }

    @Override
    public void onMessage(FetchResponse response) {
        redial.reset();
        for (FetchResult result : response.getResultsList()) {
            Feed feed = feeds.get(result.getSubscription());
            if (feed != null && result.hasFailure()) {
                feeds.remove(result.getSubscription());
                credits.remove(result.getSubscription());
                feed.onRefused(Refusal.from(result.getFailure()), result);
            } else if (feed != null) {
                feed.onResult(result);
            }
        }
    }

    @Override
    public void onClosed(Closure closure) {
        link = null;
        redial.start();
        List<Feed> orphans = List.copyOf(feeds.values());
        feeds.clear();
        clearChanges();
        Refusal refusal = Refusal.of(
                ErrorCode.UNAVAILABLE, "The connection to the leader at %s ended: %s.", address, closure.description());
        orphans.forEach(feed -> feed.onRefused(refusal, FetchResult.getDefaultInstance()));
    }

    private void send() {
        if (link == null && !feeds.isEmpty() && !redial.isWaiting()) {
            link = session.dialer().dial(address, Route.FETCH, this);
            link.send(FetchRequest.newBuilder().setPacing(pacing).build());
            applyBrake();
        }
        if (link == null
                || !link.isReady()
                || (unsubscribing.isEmpty() && subscribing.isEmpty() && credits.isEmpty())) {
            return;
        }
        FetchRequest.Builder request =
                FetchRequest.newBuilder().addAllUnsubscribe(unsubscribing).addAllSubscribe(subscribing.values());
        credits.forEach((subscription, bytes) -> request.addCredits(
                Credit.newBuilder().setSubscription(subscription).setBytes(bytes)));
        link.send(request.build());
        clearChanges();
    }

    private void clearChanges() {
        unsubscribing.clear();
        subscribing.clear();
        credits.clear();
    }
}
