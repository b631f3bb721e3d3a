package io.keelson.wire.grpc;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.grpc.Status;
import io.keelson.loop.Loop;
import io.keelson.model.Answer;
import io.keelson.model.Refusal;
import io.keelson.wire.CallOrigin;
import io.keelson.wire.Closure;
import io.keelson.wire.Endpoint;

/** The accepting end of a gRPC call. */
final class AcceptedLink<Q, R> extends GrpcLink<R, Q> {
    private final ServerCall<Answer<Q>, R> call;
    private final CallOrigin origin;
    private final Runnable onGone;
    private boolean sentHeaders;

    /** {@code onGone} runs when gRPC has let go of all that was queued. */
    AcceptedLink(Loop loop, ServerCall<Answer<Q>, R> call, CallOrigin origin, Runnable onGone) {
        super(loop);
        this.origin = origin;
        this.call = call;
        this.onGone = onGone;
    }

    /** Hands the link to its acceptor, ahead of any event, and returns what gRPC should report to. */
    ServerCall.Listener<Answer<Q>> start(Endpoint.Acceptor<Q, R> acceptor) {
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
        if (call.isReady()) {
            call.close(Status.ABORTED.withDescription(reason), new Metadata());
        } else {
            // A status would wait behind the messages that the other end is not reading.
            origin.line().cut(reason);
        }
    }

    @Override
    public void refuse(Refusal why) {
        if (shut()) {
            call.close(Statuses.of(why), Statuses.trailersOf(why));
        }
    }

    @Override
    public CallOrigin origin() {
        return origin;
    }

    @Override
    void requestMessage() {
        call.request(1);
    }

    private final class Events extends ServerCall.Listener<Answer<Q>> {
        @Override
        public void onMessage(Answer<Q> message) {
            message.handle(
                    AcceptedLink.this::deliver,
                    why -> post(events -> {
                        refuse(why);
                        events.onClosed(new Closure(Closure.Kind.BROKEN, why.message()));
                    }));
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
