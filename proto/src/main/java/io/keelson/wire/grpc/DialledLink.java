package io.keelson.wire.grpc;

import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.Status;
import io.keelson.loop.Loop;
import io.keelson.model.UserText;
import io.keelson.wire.Closure;
import io.keelson.wire.tls.Handshakes;
import java.net.ConnectException;
import java.util.Optional;

/** The dialling end of a gRPC call. */
final class DialledLink<Q, R> extends GrpcLink<Q, R> {
    private final ClientCall<Q, R> call;
    private final boolean unary;
    private final Release release;
    private volatile boolean answered;

    /** Takes back the link's connection. */
    interface Release {
        void release(boolean answered);
    }

    DialledLink(Loop loop, ClientCall<Q, R> call, boolean unary, Release release) {
        super(loop);
        this.call = call;
        this.unary = unary;
        this.release = release;
    }

    void start(Listener<R> listener) {
        call.start(new Events(), new Metadata());
        listen(listener);
    }

    @Override
    public void send(Q message) {
        if (isOpen()) {
            call.sendMessage(message);
            if (unary) {
                call.halfClose();
            }
        }
    }

    @Override
    public boolean isReady() {
        return isOpen() && call.isReady();
    }

    @Override
    public void close() {
        abort("closed");
    }

    @Override
    public void abort(String reason) {
        if (shut()) {
            if (!(unary && answered)) {
                call.cancel(reason, null);
            }
            released();
        }
    }

    @Override
    void requestMessage() {
        call.request(1);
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
