package io.keelson.wire;

import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.model.Address;
import java.util.function.Consumer;

/** One request and its reply, with a deadline, over a link of its own. Runs on the dialer's loop. */
public final class Call<R> implements Link.Listener<R> {
    private final Consumer<R> onReply;
    private final Consumer<Closure> onFailure;
    private Runnable release = () -> {};

    /** Exactly one of the two is called, unless the call is cancelled. */
    public Call(Consumer<R> onReply, Consumer<Closure> onFailure) {
        this.onReply = onReply;
        this.onFailure = onFailure;
    }

    public <Q> void start(Loop loop, Dialer dialer, Address address, Route<Q, R> route, Q request, long timeoutMillis) {
        Link<Q> link = dialer.dial(address, route, this);
        Alarm deadline = loop.schedule(
                timeoutMillis,
                () -> onClosed(new Closure(Closure.Kind.BROKEN, "no answer in " + timeoutMillis + " ms")));
        release = () -> {
            deadline.cancel();
            link.close();
        };
        link.send(request);
    }

    public void cancel() {
        release.run();
    }

    @Override
    public void onMessage(R reply) {
        release.run();
        onReply.accept(reply);
    }

    @Override
    public void onClosed(Closure closure) {
        release.run();
        onFailure.accept(closure);
    }
}
