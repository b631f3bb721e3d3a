package io.keelson.wire;

import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Answers the one request of a unary route. */
public final class SingleCall<Q, R> implements Link.Listener<Q> {
    private final Link<R> link;
    private final BiConsumer<Q, Consumer<R>> handler;
    private boolean asked;

    public SingleCall(Link<R> link, BiConsumer<Q, Consumer<R>> handler) {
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
        handler.accept(request, reply -> {
            link.send(reply);
            link.close();
        });
    }

    @Override
    public void onClosed(Closure closure) {
        // The call runs to its end, and its reply goes nowhere.
    }
}
