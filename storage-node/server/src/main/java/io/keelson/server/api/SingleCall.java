package io.keelson.server.api;

import io.keelson.broker.Broker;
import io.keelson.wire.Closure;
import io.keelson.wire.Link;
import java.util.function.Consumer;

/** Answers the one request of a unary route. */
final class SingleCall<Q, R> implements Link.Listener<Q> {
    interface Handler<Q, R> {
        void handle(Broker broker, Q request, Consumer<R> reply);
    }

    private final Broker broker;
    private final Link<R> link;
    private final Handler<Q, R> handler;
    private boolean asked;

    SingleCall(Broker broker, Link<R> link, Handler<Q, R> handler) {
        this.broker = broker;
        this.link = link;
        this.handler = handler;
    }

    @Override
    public void onMessage(Q request) {
        if (asked) {
            link.abort("This method takes one request.");
            return;
        }
        asked = true;
        handler.handle(broker, request, reply -> {
            link.send(reply);
            link.close();
        });
    }

    @Override
    public void onClosed(Closure closure) {
        // The call runs to its end, and its reply goes nowhere.
    }
}
