package io.keelson.wire.grpc;

import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import io.keelson.loop.Loop;
import io.keelson.model.UserText;
import io.keelson.wire.Closure;
import io.keelson.wire.tls.Handshakes;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The dialling end of a gRPC call. */
final class DialledLink<Q, R> extends GrpcLink<Q, R> {
    private final ClientCall<Q, R> call;
    private final boolean unary;
    private final Release release;
    private final List<Q> unsent = new ArrayList<>();
    private boolean hasBegun;
    private boolean wantsMessage;
    private volatile boolean answered;

    /** Takes back the link's connection. */
    interface Release {
        void release(boolean answered);
    }

    DialledLink(Loop loop, ClientCall<Q, R> call, boolean unary, Release release, Listener<R> listener) {
        super(loop);
        this.call = call;
        this.unary = unary;
        this.release = release;
        listen(listener);
    }

    /** Makes the call. Until then, what is sent waits here. */
    void begin(Metadata headers) {
        if (isOpen()) {
            hasBegun = true;
            call.start(new Events(), headers);
            if (wantsMessage) {
                call.request(1);
            }
            unsent.forEach(this::send);
        }
        unsent.clear();
    }

    @Override
    public void send(Q message) {
        if (isOpen() && !hasBegun) {
            unsent.add(message);
        } else if (isOpen()) {
            call.sendMessage(message);
            if (unary) {
                call.halfClose();
            }
        }
    }

    @Override
    public boolean isReady() {
        return isOpen() && hasBegun && call.isReady();
    }

    @Override
    public void close() {
        abort("closed");
    }

    @Override
    public void abort(String reason) {
        if (shut()) {
            if (hasBegun && !(unary && answered)) {
                call.cancel(reason, null);
            }
            released();
        }
    }

    @Override
    void requestMessage() {
        if (hasBegun) {
            call.request(1);
        } else {
            wantsMessage = true;
        }
    }

    @Override
    void released() {
        release.release(answered);
    }

    private static Closure closureOf(Status status) {
        Throwable cause = status.getCause();
        if (cause instanceof ConnectException
                && String.valueOf(cause.getMessage()).contains("refused")) {
            return new Closure(Closure.Kind.REFUSED, "connection refused");
        }
        Optional<String> distrust = String.valueOf(status.getDescription()).contains(Handshakes.NEEDS_TLS)
                ? Optional.of(Handshakes.NEEDS_TLS)
                : Handshakes.explain(cause);
        if (distrust.isPresent()) {
            return new Closure(Closure.Kind.UNTRUSTED, distrust.get());
        }
        String description = cause != null ? cause.getMessage() : status.getDescription();
        Closure.Kind kind = switch (status.getCode()) {
            case OK -> Closure.Kind.FINISHED;
            case ABORTED -> Closure.Kind.ABORTED;
            case UNAUTHENTICATED -> Closure.Kind.DENIED;
            default -> Closure.Kind.BROKEN;
        };
        return new Closure(
                kind,
                UserText.escape(
                        description != null ? description : status.getCode().name()));
    }

    private final class Events extends ClientCall.Listener<R> {
        @Override
        public void onMessage(R message) {
            answered = true;
            deliver(message);
        }

        @Override
        public void onReady() {
            postReady();
        }

        @Override
        public void onClose(Status status, Metadata trailers) {
            postClosed(closureOf(status));
        }
    }
}
