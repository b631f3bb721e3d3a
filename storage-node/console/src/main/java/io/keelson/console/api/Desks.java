package io.keelson.console.api;

import io.keelson.broker.NodeConfig;
import io.keelson.client.threaded.InsideClients;
import io.keelson.model.Address;
import io.keelson.quorum.ClusterView;
import io.keelson.quorum.image.NodeRegistration;
import io.keelson.settings.ListenerAddress;
import io.keelson.wire.Mandate;
import io.keelson.wire.grpc.Dialling;
import io.keelson.wire.tls.Tls;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;

/** Keeps a desk for each of the latest users, and closes those that have gone idle. Thread-safe. */
public final class Desks {
    static final String CLIENT_ID = "console";

    private static final int MAX_DESKS = 16;
    private static final long IDLE_NANOS = TimeUnit.MINUTES.toNanos(3);

    /** So that a client which a fault has ended is replaced, however often it is used. */
    private static final long LIFE_NANOS = TimeUnit.MINUTES.toNanos(10);

    private final NodeConfig config;
    private final Optional<Tls> peerTls;
    private final Supplier<ClusterView> view;

    /** The one that was used longest ago comes first. */
    private final Map<Mandate, Seat> seats = new LinkedHashMap<>(MAX_DESKS, 1, true);

    private static final class Seat {
        final Desk desk;
        int users;
        long usedNanos;
        final long openedNanos = System.nanoTime();

        Seat(Desk desk) {
            this.desk = desk;
        }
    }

    public Desks(NodeConfig config, Optional<Tls> peerTls, Supplier<ClusterView> view) {
        this.config = config;
        this.peerTls = peerTls;
        this.view = view;
    }

    public <T> T use(Mandate mandate, Function<Desk, T> work) {
        Seat seat = take(mandate);
        try {
            return work.apply(seat.desk);
        } finally {
            leave(seat);
            closeIdle();
        }
    }

    /** Blocks while it closes them. */
    public void closeIdle() {
        List<Desk> idle = new ArrayList<>();
        synchronized (this) {
            for (Iterator<Seat> all = seats.values().iterator(); all.hasNext(); ) {
                Seat seat = all.next();
                if (seat.users == 0
                        && (seats.size() > MAX_DESKS
                                || System.nanoTime() - seat.usedNanos > IDLE_NANOS
                                || System.nanoTime() - seat.openedNanos > LIFE_NANOS)) {
                    all.remove();
                    idle.add(seat.desk);
                }
            }
        }
        idle.forEach(Desk::close);
    }

    /** Calls that are waiting fail. */
    public synchronized void close() {
        seats.values().forEach(seat -> seat.desk.close());
        seats.clear();
    }

    private synchronized Seat take(Mandate mandate) {
        Seat seat = seats.computeIfAbsent(mandate, this::open);
        seat.users++;
        return seat;
    }

    private synchronized void leave(Seat seat) {
        seat.users--;
        seat.usedNanos = System.nanoTime();
    }

    private Seat open(Mandate mandate) {
        Dialling dialling = new Dialling(
                peerTls, Optional.empty(), CLIENT_ID, Optional.of(new Dialling.Detour(mandate, this::peerAddressOf)));
        return new Seat(new Desk(
                new InsideClients(dialling),
                config.advertised(ListenerAddress.Name.CLIENT).toString()));
    }

    /** An address that no node has any more leads to this one, which answers or says that it is not the leader. */
    private Address peerAddressOf(Address client) {
        return view.get().image().nodes().values().stream()
                .filter(node -> node.clientAddress().equals(client))
                .min(Comparator.comparing(NodeRegistration::fenced))
                .map(NodeRegistration::peerAddress)
                .orElseGet(() -> config.advertised(ListenerAddress.Name.PEER));
    }
}
