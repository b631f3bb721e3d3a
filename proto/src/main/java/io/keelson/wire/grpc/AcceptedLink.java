package io.keelson.wire.grpc;

import io.grpc.Context;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.keelson.loop.Loop;
import io.keelson.wire.Closure;
import io.keelson.wire.Endpoint;
import java.util.concurrent.TimeoutException;

/** The accepting end of a gRPC call. */
final class AcceptedLink<Q, R> extends GrpcLink<R, Q> {
    private final ServerCall<Q, R> call;
    private final Context context = Context.current();
    private final Runnable onGone;
    private boolean sentHeaders;

    /** Call this where gRPC starts the call. {@code onGone} runs when gRPC has let go of all that was queued. */
    AcceptedLink(Loop loop, ServerCall<Q, R> call, Runnable onGone) {
        super(loop);
        this.call = call;
        this.onGone = onGone;
    }

    /** Hands the link to its acceptor, ahead of any event, and returns what gRPC should report to. */
    ServerCall.Listener<Q> start(Endpoint.Acceptor<Q, R> acceptor) {
        loop.execute(() -> listen(acceptor.accept(loop, this)));
        return new Events();
    }

    @Override
    public void send(R message) {
        if (isOpen()) {
            if (!sentHeaders) {
                sentHeaders = true;
                call.sendHeaders(new Metadata());
            }
            call.sendMessage(message);
        }
    }

    @Override
    public boolean isReady() {
        return isOpen() && call.isReady();
    }

    @Override
    public void close() {
        if (shut()) {
            call.close(Status.OK, new Metadata());
        }
    }

    @Override
    public void abort(String reason) {
        if (!shut()) {
            return;
        }
        if (!call.isReady() && context instanceof Context.CancellableContext cancellable) {
            // A status would wait behind the messages that the other end is not reading. Ending the call's context as
            // a deadline does is gRPC's only way for a server to reset a stream.
            cancellable.cancel(new TimeoutException(reason));
        } else {
            call.close(Status.ABORTED.withDescription(reason), new Metadata());
        }
    }

    @Override
    void requestMessage() {
        call.request(1);
    }

    private final class Events extends ServerCall.Listener<Q> {
        @Override
        public void onMessage(Q message) {
            postMessage(message);
        }

        @Override
        public void onReady() {
            postReady();
        }

        @Override
        public void onCancel() {
            onGone.run();
            postClosed(new Closure(Closure.Kind.BROKEN, "the other end went away"));
        }

        @Override
        public void onComplete() {
            onGone.run();
            postClosed(new Closure(Closure.Kind.BROKEN, "a message could not be read"));
        }
    }
}
