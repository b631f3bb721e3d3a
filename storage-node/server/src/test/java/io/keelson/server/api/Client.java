package io.keelson.server.api;

import io.keelson.model.Address;
import io.keelson.wire.Closure;
import io.keelson.wire.Dialer;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;

/** The dialling end of one link, which keeps all that it hears. */
final class Client<Q, R> implements Link.Listener<R> {
    final List<R> received = new ArrayList<>();
    final Link<Q> link;
    Closure closure;

    Client(Dialer dialer, Address address, Route<Q, R> route) {
        link = dialer.dial(address, route, this);
    }

    <T> List<T> all(Function<R, List<T>> parts) {
        return received.stream().map(parts).flatMap(List::stream).toList();
    }

    @Override
    public void onMessage(R message) {
        received.add(message);
    }

    @Override
    public void onClosed(Closure reason) {
        closure = reason;
    }
}
