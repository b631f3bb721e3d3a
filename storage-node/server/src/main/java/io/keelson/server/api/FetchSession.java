package io.keelson.server.api;

import io.keelson.broker.Broker;
import io.keelson.broker.MemoryBudget;
import io.keelson.broker.RecordCalls;
import io.keelson.broker.access.Throttle;
import io.keelson.proto.v1.Credit;
import io.keelson.proto.v1.FetchRequest;
import io.keelson.proto.v1.FetchResponse;
import io.keelson.proto.v1.FetchResult;
import io.keelson.proto.v1.Subscribe;
import io.keelson.replication.Fetched;
import io.keelson.security.Measure;
import io.keelson.wire.Closure;
import io.keelson.wire.Link;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One consumer's stream. Its subscriptions take turns, one read at a time, and a read starts only when the subscription
 * has credit, the link has drained and the node has memory. So a slow consumer holds about one frame, however much it
 * asks for.
 */
final class FetchSession implements Link.Listener<FetchRequest> {
    private static final int MAX_SUBSCRIPTIONS = 20_000;

    private final RecordCalls records;
    private final MemoryBudget memory;
    private final Throttle throttle;
    private final Link<FetchResponse> link;
    private final FetchOutbox outbox;
    private final Runnable onRoom = this::readNext;
    private final Map<Long, Subscription> subscriptions = new LinkedHashMap<>();
    private final Set<Subscription> readable = new LinkedHashSet<>();
    private boolean reading;
    private boolean closed;

    FetchSession(Broker broker, Link<FetchResponse> link) {
        this.records = broker.records();
        this.memory = broker.fetchMemory();
        this.throttle = broker.throttle();
        this.link = link;
        this.outbox = new FetchOutbox(
                broker.loop(),
                link,
                memory,
                () -> abort("The consumer stopped reading while others waited for memory."));
    }

    @Override
    public void onMessage(FetchRequest request) {
        if (request.hasPacing()) {
            outbox.setPacing(request.getPacing());
        }
        request.getUnsubscribeList().forEach(this::unsubscribe);
        if (subscriptions.size() + request.getSubscribeCount() > MAX_SUBSCRIPTIONS) {
            abort("A stream may hold at most " + MAX_SUBSCRIPTIONS + " subscriptions. Use more consumers.");
            return;
        }
        for (Subscribe subscribe : request.getSubscribeList()) {
            unsubscribe(subscribe.getSubscription());
            Subscription subscription = new Subscription(subscribe);
            subscriptions.put(subscription.id(), subscription);
            readable.add(subscription);
        }
        request.getCreditsList().forEach(this::credit);
        readNext();
    }

    @Override
    public void onReady() {
        outbox.onDrained();
        readNext();
    }

    @Override
    public void onClosed(Closure closure) {
        end();
    }

    private void unsubscribe(long id) {
        Subscription subscription = subscriptions.remove(id);
        if (subscription != null) {
            subscription.watch.cancel();
            readable.remove(subscription);
        }
    }

    private void credit(Credit credit) {
        Subscription subscription = subscriptions.get(credit.getSubscription());
        if (subscription != null) {
            subscription.addCredit(credit.getBytes());
            if (subscription.isStarved && subscription.hasCredit()) {
                subscription.isStarved = false;
                readable.add(subscription);
            }
        }
    }

    private void readNext() {
        if (closed || reading) {
            return;
        }
        if (readable.isEmpty() || !link.isReady() || throttle.holds(Measure.CONSUMER_BYTE_RATE, onRoom)) {
            outbox.sendIfDue();
        } else if (!memory.hasRoom()) {
            outbox.sendIfDue();
            memory.await(onRoom);
        } else {
            Subscription subscription = readable.iterator().next();
            readable.remove(subscription);
            read(subscription);
        }
    }

    private void read(Subscription subscription) {
        reading = true;
        memory.charge(FetchOutbox.FRAME_BYTES);
        subscription.read(records, FetchOutbox.FRAME_BYTES, fetched -> {
            reading = false;
            memory.release(FetchOutbox.FRAME_BYTES);
            if (isCurrent(subscription)) {
                deliver(subscription, fetched);
            }
            readNext();
        });
    }

    private void deliver(Subscription subscription, Fetched fetched) {
        boolean isNews = !subscription.isAnswered() || fetched.refusal().isPresent();
        FetchResult result = subscription.advance(fetched);
        if (isNews || !fetched.slice().isEmpty()) {
            // A subscription with no credit left can bring no more bytes, so waiting for them would only stall it.
            outbox.add(result, (isNews && fetched.slice().isEmpty()) || !subscription.hasCredit());
        }
        if (fetched.refusal().isPresent()) {
            subscriptions.remove(subscription.id());
        } else if (!subscription.hasCredit()) {
            subscription.isStarved = true;
        } else if (subscription.isBehind(fetched)) {
            readable.add(subscription);
        } else {
            subscription.awaitRecords(records, () -> onFetchable(subscription));
        }
    }

    private void onFetchable(Subscription subscription) {
        if (isCurrent(subscription)) {
            readable.add(subscription);
            readNext();
        }
    }

    private boolean isCurrent(Subscription subscription) {
        return subscription.equals(subscriptions.get(subscription.id()));
    }

    private void abort(String reason) {
        link.abort(reason);
        end();
    }

    private void end() {
        closed = true;
        List.copyOf(subscriptions.keySet()).forEach(this::unsubscribe);
        memory.stopWaiting(onRoom);
        outbox.close();
    }
}
