package io.keelson.server.api;

import io.keelson.wire.CallOrigin;
import io.keelson.wire.Closure;
import io.keelson.wire.ForwardingLink;
import io.keelson.wire.Line;
import io.keelson.wire.Link;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** A connection from a fixed address, whose links bear its ticket. */
final class TestLine implements Line {
    String ticket = "";
    boolean isCut;

    private final List<Runnable> atEnd = new ArrayList<>();
    private final List<Link.Listener<?>> calls = new ArrayList<>();

    <Q> Link.Listener<Q> track(Link.Listener<Q> call) {
        calls.add(call);
        return call;
    }

    /** As gRPC tells of a cancellation even on a link that is paused, which the network in memory does not. */
    void abandonCalls() {
        calls.forEach(call -> call.onClosed(new Closure(Closure.Kind.BROKEN, "cancelled")));
    }

    <R> Link<R> carry(Link<R> link) {
        CallOrigin origin = new CallOrigin(this, ticket.isEmpty() ? "" : CallOrigin.BEARER + ticket, "app");
        return new ForwardingLink<>() {
            @Override
            protected Link<R> delegate() {
                return link;
            }

            @Override
            public CallOrigin origin() {
                return origin;
            }
        };
    }

    @Override
    public String host() {
        return "10.0.0.1";
    }

    @Override
    public boolean isEncrypted() {
        return false;
    }

    @Override
    public Optional<String> subject() {
        return Optional.empty();
    }

    @Override
    public void trust() {}

    @Override
    public void whenEnded(Runnable task) {
        atEnd.add(task);
    }

    @Override
    public void cut(String cause) {
        isCut = true;
        atEnd.forEach(Runnable::run);
    }
}
