package io.keelson.client.fetch;

import io.keelson.client.session.ClusterSession;
import io.keelson.model.Address;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Keeps what has been fetched and not yet polled within {@code fetch.max.bytes}. Credit alone cannot, since each of
 * thousands of subscriptions may overshoot by a batch, so at the limit the streams stop taking messages. Runs on the
 * loop.
 */
final class Prefetch {
    private final ClusterSession session;
    private final ConsumerOptions options;
    private final Map<Address, FetchStream> streams = new LinkedHashMap<>();
    private final AtomicLong heldBytes = new AtomicLong();
    private final Set<Feed> feeds = new LinkedHashSet<>();

    Prefetch(ClusterSession session, ConsumerOptions options) {
        this.session = session;
        this.options = options;
    }

    FetchStream streamTo(Address leader) {
        return streams.computeIfAbsent(leader, address -> new FetchStream(address, session, options, this::isFull));
    }

    Set<Feed> feeds() {
        return feeds;
    }

    /** How far each feed may read ahead. */
    int shareBytes() {
        return Math.max(1, Math.min(options.partitionBytes(), options.totalBytes() / Math.max(1, feeds.size())));
    }

    /** Counts bytes that have arrived or, if negative, been used. */
    void hold(long sizeBytes) {
        boolean wasFull = isFull();
        heldBytes.addAndGet(sizeBytes);
        if (isFull() != wasFull) {
            streams.values().forEach(FetchStream::applyBrake);
        }
    }

    /** Any thread may call this. */
    long heldBytes() {
        return heldBytes.get();
    }

    /** Any thread may call this. */
    boolean isFull() {
        return heldBytes() >= options.totalBytes();
    }
}
