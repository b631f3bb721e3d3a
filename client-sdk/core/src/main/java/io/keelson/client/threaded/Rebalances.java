package io.keelson.client.threaded;

import io.keelson.client.RebalanceListener;
import io.keelson.client.group.GroupReader;
import io.keelson.client.group.Rebalance;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Tells a consumer's rebalance listener of each change, on the thread that polls or leaves, and one change at a time.
 * Its lock is taken before the consumer's monitor, which the listener runs without.
 */
final class Rebalances {
    static final RebalanceListener NO_LISTENER = new RebalanceListener() {};

    private static final Logger LOG = LoggerFactory.getLogger(Rebalances.class);

    private final ClientThreads threads;
    private final Object monitor;
    private final ReentrantLock lock = new ReentrantLock();
    private volatile RebalanceListener listener = NO_LISTENER;

    Rebalances(ClientThreads threads, Object monitor) {
        this.threads = threads;
        this.monitor = monitor;
    }

    void setListener(RebalanceListener next) {
        listener = next;
    }

    boolean isInListener() {
        return lock.isHeldByCurrentThread();
    }

    void forbidInListener(String method) {
        if (isInListener()) {
            throw new IllegalStateException(
                    "A rebalance listener cannot call " + method + ". Call it after the poll has returned.");
        }
    }

    /** Carries out the changes that are due. */
    void catchUp(GroupReader<?, ?> group) {
        lock.lock();
        try {
            for (Optional<Rebalance> next = locked(group::beginRebalance);
                    next.isPresent();
                    next = locked(group::beginRebalance)) {
                try {
                    next.get().tell(listener);
                } finally {
                    synchronized (monitor) {
                        group.endRebalance();
                    }
                }
            }
        } finally {
            lock.unlock();
        }
    }

    /** Tells the listener, departs even if that throws, and waits for the cluster no longer than the deadline. */
    void leave(GroupReader<?, ?> group, java.util.function.Consumer<Runnable> departure, Deadline deadline) {
        lock.lock();
        try {
            if (threads.ended().isPresent()) {
                return;
            }
            try {
                locked(group::beginLeaving).ifPresent(rebalance -> rebalance.tell(listener));
            } finally {
                CompletableFuture<Boolean> departed =
                        locked(() -> threads.track(reply -> departure.accept(() -> reply.succeed(true))));
                if (!ClientThreads.awaitWhileClosing(departed, deadline)) {
                    LOG.warn("The cluster has not confirmed a consumer's last commits and departure. Records may be"
                            + " read again, and its group may wait for session.timeout.ms.");
                }
            }
        } finally {
            lock.unlock();
        }
    }

    private <T> T locked(Supplier<T> step) {
        synchronized (monitor) {
            threads.requireOpen();
            return step.get();
        }
    }
}
