package io.keelson.server.api;

import io.keelson.broker.Broker;
import io.keelson.broker.Station;
import io.keelson.broker.access.Passes;
import io.keelson.loop.Loop;
import io.keelson.settings.ListenerAddress;
import io.keelson.wire.CallOrigin;
import io.keelson.wire.Endpoint;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import java.util.List;
import java.util.function.BiFunction;

/** Finds out whose each gRPC call on one data loop is, before any of it is read. Owned by that loop. */
public final class Reception {
    private final Station station;
    private final Passes passes;

    Reception(Station station, ListenerAddress.Name listener) {
        this.passes = new Passes(station.gate(), listener);
        this.station = station;
    }

    /** Serves a route on all of these. The session gets the broker of whoever has called. */
    public static <Q, R> Endpoint<Q, R> serve(
            List<Reception> all, Route<Q, R> route, BiFunction<Broker, Link<R>, Link.Listener<Q>> session) {
        return endpoint(
                all,
                route,
                (reception, link) -> new Admission<>(
                                link, admitted -> reception.admit(route, link.origin(), admitted), session)
                        .start());
    }

    static <Q, R> Endpoint<Q, R> endpoint(
            List<Reception> all, Route<Q, R> route, BiFunction<Reception, Link<R>, Link.Listener<Q>> acceptor) {
        List<Loop> loops =
                all.stream().map(reception -> reception.station.loop()).toList();
        return new Endpoint<>(route, loops, (loop, link) -> acceptor.apply(all.get(loops.indexOf(loop)), link));
    }

    Loop loop() {
        return station.loop();
    }

    Passes passes() {
        return passes;
    }

    /** A stream of the SDK must not fall silent, so its session takes the turns, and only the others wait here. */
    private void admit(Route<?, ?> route, CallOrigin origin, Admission.Verdict verdict) {
        passes.identify(
                origin,
                answer -> answer.handle(
                        access -> {
                            access.setClientId(origin.clientId());
                            Runnable start = () -> verdict.admit(station.brokerFor(access));
                            if (route.hasOneRequest()) {
                                access.throttle().inTurn(verdict::isAwaited, start);
                            } else {
                                start.run();
                            }
                        },
                        verdict::turnAway));
    }
}
