package io.keelson.wire.grpc;

import io.keelson.loop.Loop;
import io.keelson.wire.Closure;
import io.keelson.wire.Link;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What both ends of a gRPC call do alike: ask for one message at a time, and carry gRPC's events to the owning loop.
 * Events always go through the loop's queue, since gRPC may raise them inside a call that the listener is making.
 */
abstract class GrpcLink<T, R> implements Link<T> {
    final Loop loop;
    private @Nullable Listener<R> listener;
    private boolean open = true;
    private boolean paused;
    private boolean awaitingMessage;

    GrpcLink(Loop loop) {
        this.loop = loop;
    }

    abstract void requestMessage();

    /** Frees what the link holds, once the other end or the network has ended it. */
    void released() {}

    final void listen(Listener<R> events) {
        listener = events;
        pull();
    }

    final boolean isOpen() {
        return open;
    }

    /** Silences the listener, and says whether the link was still open. */
    final boolean shut() {
        boolean wasOpen = open;
        open = false;
        return wasOpen;
    }

    @Override
    public final void pause() {
        paused = true;
    }

    @Override
    public final void resume() {
        paused = false;
        pull();
    }

    final void postMessage(R message) {
        post(events -> {
            // Asking first puts a message that has already arrived ahead of any work that this one defers.
            awaitingMessage = false;
            pull();
            events.onMessage(message);
        });
    }

    final void postReady() {
        post(Listener::onReady);
    }

    final void postClosed(Closure closure) {
        post(events -> {
            shut();
            released();
            events.onClosed(closure);
        });
    }

    private void post(Consumer<Listener<R>> event) {
        loop.execute(() -> {
            if (open && listener != null) {
                event.accept(listener);
            }
        });
    }

    private void pull() {
        if (isOpen() && !paused && !awaitingMessage) {
            awaitingMessage = true;
            requestMessage();
        }
    }
}
