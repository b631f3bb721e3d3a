package io.keelson.client.session;

import io.keelson.loop.Alarm;
import io.keelson.loop.AwakeClock;
import io.keelson.loop.Loop;
import io.keelson.model.Address;
import io.keelson.wire.Closure;
import io.keelson.wire.Dialer;
import io.keelson.wire.ForwardingLink;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A dialer that ends a stream which has gone silent, and remembers what became of its links as first-hand evidence of
 * which nodes are down. A node sends something on every stream each second. Runs on the client's loop.
 */
final class WatchfulDialer implements Dialer {
    private static final long SILENCE_MILLIS = 2000;
    private static final long LONGEST_SILENCE_MILLIS = 32_000;
    private static final long CHECK_MILLIS = 100;
    private static final long EVIDENCE_MILLIS = 5000;

    /** The last that happened at an address: a failure, or else a message. */
    private record Evidence(@Nullable Closure failure, long atMillis) {}

    private final Loop loop;
    private final Dialer dialer;
    private final Map<Address, Evidence> evidence = new HashMap<>();
    private final Set<Watched<?, ?>> links = new LinkedHashSet<>();
    private final AwakeClock clock;
    private final Alarm checks;
    private long fetchSilenceMillis = SILENCE_MILLIS;

    WatchfulDialer(Loop loop, Dialer dialer) {
        this.loop = loop;
        this.dialer = dialer;
        this.clock = new AwakeClock(loop);
        this.checks = loop.repeat(CHECK_MILLIS, this::endSilentLinks);
    }

    @Override
    public <Q, R> Link<Q> dial(Address address, Route<Q, R> route, Link.Listener<R> listener) {
        Watched<Q, R> link = new Watched<>(address, route, listener);
        links.add(link);
        return link;
    }

    /** Why a link to the address failed lately, if nothing has come from there since. */
    Optional<Closure> failureAt(Address address) {
        return recent(address).map(Evidence::failure);
    }

    boolean hearsFrom(Address address) {
        return recent(address).filter(last -> last.failure == null).isPresent();
    }

    void close() {
        checks.cancel();
        List.copyOf(links).forEach(Watched::close);
    }

    private Optional<Evidence> recent(Address address) {
        return Optional.ofNullable(evidence.get(address))
                .filter(last -> loop.nowMillis() - last.atMillis < EVIDENCE_MILLIS);
    }

    private void endSilentLinks() {
        long nowMillis = clock.nowMillis();
        List.copyOf(links).forEach(link -> link.endIfSilent(nowMillis));
    }

    private final class Watched<Q, R> extends ForwardingLink<Q> implements Link.Listener<R> {
        private final Address address;
        private final Route<Q, R> route;
        private final Link.Listener<R> listener;
        private final Link<Q> link;
        private long heardMillis = clock.nowMillis();
        private boolean hasHeard;
        private boolean paused;

        Watched(Address address, Route<Q, R> route, Link.Listener<R> listener) {
            this.address = address;
            this.route = route;
            this.listener = listener;
            this.link = dialer.dial(address, route, this);
        }

        void endIfSilent(long nowMillis) {
            boolean carriesRecords = hasHeard && route.equals(Route.FETCH);
            long limitMillis = carriesRecords ? fetchSilenceMillis : SILENCE_MILLIS;
            if (route.isUnary() || paused || nowMillis - heardMillis < limitMillis || !links.contains(this)) {
                return;
            }
            if (carriesRecords) {
                // One large message on a slow network looks like silence, and would do so on every retry.
                fetchSilenceMillis = Math.min(2 * limitMillis, LONGEST_SILENCE_MILLIS);
            }
            link.abort("silent");
            onClosed(new Closure(Closure.Kind.BROKEN, "silent for " + limitMillis / 1000 + " s"));
        }

        @Override
        public void onMessage(R message) {
            hasHeard = true;
            heardMillis = clock.nowMillis();
            evidence.put(address, new Evidence(null, loop.nowMillis()));
            listener.onMessage(message);
        }

        @Override
        public void onReady() {
            listener.onReady();
        }

        @Override
        public void onClosed(Closure closure) {
            links.remove(this);
            evidence.put(address, new Evidence(closure, loop.nowMillis()));
            listener.onClosed(closure);
        }

        @Override
        protected Link<Q> delegate() {
            return link;
        }

        @Override
        public void pause() {
            paused = true;
            link.pause();
        }

        @Override
        public void resume() {
            paused = false;
            heardMillis = clock.nowMillis();
            link.resume();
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
    }
}
