package io.keelson.wire;

import io.keelson.loop.ManualLoop;
import io.keelson.model.Address;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Links inside one {@link ManualLoop}, for tests of code that dials and accepts. Each message takes a millisecond. */
public final class MemoryNetwork {
    private static final int READY_BELOW_MESSAGES = 8;

    private record Pair(Address from, Address to) {}

    private final ManualLoop loop;
    private final Map<Address, List<Endpoint<?, ?>>> listening = new HashMap<>();
    private final Set<Pair> silenced = new HashSet<>();
    private final List<End<?, ?>> ends = new ArrayList<>();

    public MemoryNetwork(ManualLoop loop) {
        this.loop = loop;
    }

    public void listen(Address address, List<Endpoint<?, ?>> endpoints) {
        listening.put(address, endpoints);
    }

    /** The process at the address dies: its links break, and new ones are refused. */
    public void kill(Address address) {
        listening.remove(address);
        for (End<?, ?> end : List.copyOf(ends)) {
            if (end.path.from().equals(address)) {
                end.end(new Closure(Closure.Kind.BROKEN, "connection reset"));
            }
        }
    }

    /** Holds back all that travels in this direction, until {@link #heal}. */
    public void silence(Address from, Address to) {
        silenced.add(new Pair(from, to));
    }

    public void heal() {
        silenced.clear();
        List.copyOf(ends).forEach(End::pumpSoon);
    }

    /** The dialer of the process at the address. */
    public Dialer dialer(Address self) {
        return new Dialer() {
            @Override
            public <Q, R> Link<Q> dial(Address address, Route<Q, R> route, Link.Listener<R> listener) {
                End<Q, R> near = new End<>(new Pair(self, address));
                End<R, Q> far = new End<>(new Pair(address, self));
                near.listener = listener;
                near.other = far;
                far.other = near;
                near.queue(() -> connect(near, far, route));
                return near;
            }
        };
    }

    @SuppressWarnings("unchecked")
    private <Q, R> void connect(End<Q, R> near, End<R, Q> far, Route<Q, R> route) {
        for (Endpoint<?, ?> endpoint : listening.getOrDefault(near.path.to(), List.of())) {
            if (endpoint.route().equals(route) && !far.closed) {
                far.connected = true;
                far.listener = ((Endpoint<Q, R>) endpoint)
                        .acceptor()
                        .accept(endpoint.loops().get(0), far);
                far.queue(near::becomeReady);
                return;
            }
        }
        far.end(new Closure(Closure.Kind.REFUSED, "connection refused"));
    }

    private final class End<T, R> implements Link<T> {
        private final Pair path;
        private final Deque<Runnable> outgoing = new ArrayDeque<>();
        private End<R, T> other;
        private Listener<R> listener;
        private boolean connected;
        private boolean paused;
        private boolean closed;

        End(Pair path) {
            this.path = path;
            ends.add(this);
        }

        @Override
        public void send(T message) {
            if (!closed) {
                queue(() -> other.tell(to -> to.onMessage(message)));
            }
        }

        @Override
        public boolean isReady() {
            return connected && !closed && outgoing.size() < READY_BELOW_MESSAGES;
        }

        @Override
        public void pause() {
            paused = true;
        }

        @Override
        public void resume() {
            paused = false;
            other.pumpSoon();
        }

        @Override
        public void close() {
            end(new Closure(Closure.Kind.FINISHED, "closed"));
        }

        @Override
        public void abort(String reason) {
            end(new Closure(Closure.Kind.ABORTED, reason));
        }

        void end(Closure closure) {
            if (!closed) {
                closed = true;
                queue(() -> {
                    other.tell(to -> to.onClosed(closure));
                    other.closed = true;
                    ends.remove(this);
                    ends.remove(other);
                });
            }
        }

        void becomeReady() {
            connected = true;
            tell(Listener::onReady);
        }

        void tell(Consumer<Listener<R>> event) {
            if (!closed && listener != null) {
                event.accept(listener);
            }
        }

        void queue(Runnable delivery) {
            outgoing.add(delivery);
            pumpSoon();
        }

        void pumpSoon() {
            loop.schedule(1, this::pump);
        }

        private void pump() {
            boolean wasReady = isReady();
            for (int left = outgoing.size(); left > 0 && !other.paused && !silenced.contains(path); left--) {
                outgoing.remove().run();
            }
            if (!wasReady && isReady()) {
                tell(Listener::onReady);
            }
        }
    }
}
