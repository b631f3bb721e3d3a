package io.keelson.chaos.bank;

import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.model.Address;
import io.keelson.wire.Closure;
import io.keelson.wire.Dialer;
import io.keelson.wire.ForwardingLink;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A process within a process: a loop and a dialer whose user can be frozen as by SIGSTOP, or killed as by SIGKILL,
 * while the loop beneath goes on. Call it on that loop.
 */
final class Life implements Loop, Dialer {
    private final Loop loop;
    private final Dialer dialer;
    private final Deque<Runnable> held = new ArrayDeque<>();
    private final Set<MortalLink<?, ?>> links = new LinkedHashSet<>();
    private boolean isFrozen;
    private boolean isOver;

    Life(Loop loop, Dialer dialer) {
        this.loop = loop;
        this.dialer = dialer;
    }

    boolean isRunning() {
        return !isFrozen && !isOver;
    }

    boolean isOver() {
        return isOver;
    }

    void freeze() {
        isFrozen = true;
    }

    void thaw() {
        loop.execute(() -> {
            isFrozen = false;
            while (isRunning() && !held.isEmpty()) {
                held.remove().run();
            }
        });
    }

    /** Nothing more runs, and its links end with no last message. */
    void end() {
        isOver = true;
        held.clear();
        List.copyOf(links).forEach(Link::close);
    }

    @Override
    public void execute(Runnable task) {
        loop.execute(() -> runOrHold(task));
    }

    @Override
    public Alarm schedule(long delayMillis, Runnable task) {
        // It can be cancelled while it is held.
        AtomicBoolean isCancelled = new AtomicBoolean();
        Alarm alarm = loop.schedule(
                delayMillis,
                () -> runOrHold(() -> {
                    if (!isCancelled.get()) {
                        task.run();
                    }
                }));
        return () -> {
            isCancelled.set(true);
            alarm.cancel();
        };
    }

    @Override
    public long nowNanos() {
        return loop.nowNanos();
    }

    @Override
    public long wallClockMillis() {
        return loop.wallClockMillis();
    }

    @Override
    public <Q, R> Link<Q> dial(Address address, Route<Q, R> route, Link.Listener<R> listener) {
        MortalLink<Q, R> link = new MortalLink<>(address, route, listener);
        links.add(link);
        return link;
    }

    private void runOrHold(Runnable task) {
        if (isRunning()) {
            task.run();
        } else if (!isOver) {
            held.add(task);
        }
    }

    private final class MortalLink<Q, R> extends ForwardingLink<Q> implements Link.Listener<R> {
        private final Link.Listener<R> listener;
        private final Link<Q> link;

        MortalLink(Address address, Route<Q, R> route, Link.Listener<R> listener) {
            this.listener = listener;
            this.link = dialer.dial(address, route, this);
        }

        @Override
        protected Link<Q> delegate() {
            return link;
        }

        @Override
        public void close() {
            links.remove(this);
            link.close();
        }

        @Override
        public void abort(String reason) {
            links.remove(this);
            link.abort(reason);
        }

        @Override
        public void onMessage(R message) {
            tell(() -> listener.onMessage(message));
        }

        @Override
        public void onReady() {
            tell(listener::onReady);
        }

        @Override
        public void onClosed(Closure closure) {
            tell(() -> {
                links.remove(this);
                listener.onClosed(closure);
            });
        }

        private void tell(Runnable news) {
            runOrHold(() -> {
                if (links.contains(this)) {
                    news.run();
                }
            });
        }
    }
}
