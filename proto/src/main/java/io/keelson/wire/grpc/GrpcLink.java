package io.keelson.wire.grpc;

import io.keelson.loop.Loop;
import io.keelson.wire.Closure;
import io.keelson.wire.Link;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What both ends of a gRPC call do alike: ask for one message at a time, and carry gRPC's events to the owning loop.
 *
 * <p>Events go through the loop's queue, since gRPC may raise them on another thread or inside a call that the listener
 * is making. A message that the loop has itself just read skips the queue, so a flood is handled as it is decoded.
 */
abstract class GrpcLink<T, R> implements Link<T> {
    final Loop loop;
    private @Nullable Listener<R> listener;
    private volatile boolean open = true;
    private volatile boolean paused;
    private boolean insideRequest;
    private boolean awaitingMessage;
    private final AtomicInteger queuedEvents = new AtomicInteger();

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

    final void deliver(R message) {
        if (NettyLoop.isCurrent(loop) && !insideRequest && queuedEvents.get() == 0) {
            ((NettyLoop) loop)
                    .run(() -> tell(events -> {
                        events.onMessage(message);
                        awaitingMessage = false;
                        pull();
                    }));
            return;
        }
        if (!NettyLoop.isCurrent(loop) && queuedEvents.get() == 0 && open && !paused) {
            // The loop keeps up. Were it to ask for the next message itself, it would have to wake this thread.
            post(events -> events.onMessage(message));
            requestMessage();
            return;
        }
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

    final void post(Consumer<Listener<R>> event) {
        queuedEvents.incrementAndGet();
        loop.execute(() -> {
            queuedEvents.decrementAndGet();
            tell(event);
        });
    }

    private void tell(Consumer<Listener<R>> event) {
        if (open && listener != null) {
            event.accept(listener);
        }
    }

    private void pull() {
        if (isOpen() && !paused && !awaitingMessage) {
            awaitingMessage = true;
            insideRequest = true;
            requestMessage();
            insideRequest = false;
        }
    }
}
