package io.keelson.simulation.world;

import io.keelson.loop.Loop;
import io.keelson.model.Address;
import io.keelson.wire.Dialer;
import io.keelson.wire.Endpoint;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.random.RandomGenerator;

/**
 * TCP between hosts. A link keeps its order and loses nothing until it breaks. A cut path holds what travels on it, and
 * delivers it however late when it heals. A host with no listener refuses, and one with no power says nothing.
 */
public final class Network {
    private record Path(Host from, Host to) {}

    private record Listening(Program program, List<Endpoint<?, ?>> endpoints) {}

    /** Sees the messages of a link as they are sent. */
    public interface Tap {
        /** Returns what to tell of each message of the new link, with the host that sent it. */
        BiConsumer<Host, Object> onLink(Route<?, ?> route, Host dialler, Host acceptor);
    }

    private final Timeline timeline;
    private final RandomGenerator random;
    private final Map<String, Host> hosts = new HashMap<>();
    private final Map<Address, Listening> listeners = new HashMap<>();
    private final Set<Path> cut = new HashSet<>();
    private final Map<Path, Long> extraDelayNanos = new HashMap<>();
    private final Set<Socket<?, ?>> sockets = new LinkedHashSet<>();
    private final List<Tap> taps = new ArrayList<>();
    private final int bufferBytes;

    /** A link is not ready while {@code bufferBytes} are on their way. */
    public Network(Timeline timeline, RandomGenerator random, int bufferBytes) {
        this.timeline = timeline;
        this.random = random;
        this.bufferBytes = bufferBytes;
    }

    public Host addHost(String name) {
        return hosts.computeIfAbsent(name, Host::new);
    }

    public void tap(Tap tap) {
        taps.add(tap);
    }

    public void listen(Program program, Address address, List<Endpoint<?, ?>> endpoints) {
        listeners.put(address, new Listening(program, endpoints));
    }

    public Dialer dialer(Program program, Loop loop) {
        return new Dialer() {
            @Override
            public <Q, R> Link<Q> dial(Address address, Route<Q, R> route, Link.Listener<R> listener) {
                Host target = hosts.get(address.host());
                List<BiConsumer<Host, Object>> watchers = taps.stream()
                        .map(tap -> tap.onLink(route, program.host(), target))
                        .toList();
                Socket<Q, R> near = new Socket<>(
                        Network.this, program.host(), route.method().getRequestMarshaller(), watchers);
                Socket<R, Q> far =
                        new Socket<>(Network.this, target, route.method().getResponseMarshaller(), watchers);
                near.pairWith(far);
                near.own(program, loop);
                near.setListener(listener);
                near.connect(() -> accept(address, route, far));
                sockets.add(near);
                sockets.add(far);
                return near;
            }
        };
    }

    /** Ends a process. Its kernel resets its links, at once or when the machine has power again. */
    public void end(Program program) {
        program.end();
        for (Socket<?, ?> socket : List.copyOf(sockets)) {
            if (socket.belongsTo(program)) {
                socket.reset(!program.host().isPowered() || random.nextBoolean());
            }
        }
    }

    public void setPowered(Host host, boolean powered) {
        host.setPowered(powered);
        flow();
    }

    /** Holds back all that travels in this direction. */
    public void cut(Host from, Host to) {
        cut.add(new Path(from, to));
    }

    public void mend(Host from, Host to) {
        cut.remove(new Path(from, to));
        flow();
    }

    /** Adds up to this much to each message in this direction. */
    public void delay(Host from, Host to, long millis) {
        extraDelayNanos.put(new Path(from, to), millis * Timeline.MILLIS);
    }

    public void heal() {
        cut.clear();
        extraDelayNanos.clear();
        flow();
    }

    /** Resets each link with this probability, losing what is on its way. */
    public void breakLinks(double probability) {
        for (Socket<?, ?> socket : List.copyOf(sockets)) {
            if (random.nextDouble() < probability) {
                socket.breakLink();
            }
        }
    }

    Timeline timeline() {
        return timeline;
    }

    int bufferBytes() {
        return bufferBytes;
    }

    boolean carries(Host from, Host to) {
        return from.isPowered() && to.isPowered() && (cut.isEmpty() || !cut.contains(new Path(from, to)));
    }

    long latencyNanos(Host from, Host to) {
        long extra = extraDelayNanos.isEmpty() ? 0 : extraDelayNanos.getOrDefault(new Path(from, to), 0L);
        return 50 * Timeline.MICROS + random.nextLong(500 * Timeline.MICROS + extra);
    }

    /** Whether what a dialling end had queued is dropped as it closes, which gRPC may or may not do. */
    boolean dropsOnClose() {
        return random.nextBoolean();
    }

    void forget(Socket<?, ?> socket) {
        sockets.remove(socket);
    }

    private void flow() {
        sockets.forEach(Socket::flow);
    }

    @SuppressWarnings("unchecked")
    private <Q, R> void accept(Address address, Route<Q, R> route, Socket<R, Q> far) {
        Listening listening = listeners.get(address);
        if (listening == null || !listening.program.isAlive()) {
            far.refuse();
            return;
        }
        Endpoint<Q, R> endpoint = (Endpoint<Q, R>) listening.endpoints.stream()
                .filter(each -> each.route().equals(route))
                .findFirst()
                .orElseThrow();
        Loop loop = endpoint.loops().get(random.nextInt(endpoint.loops().size()));
        far.own(listening.program, loop);
        loop.execute(() -> far.accept(() -> endpoint.acceptor().accept(loop, far)));
    }
}
