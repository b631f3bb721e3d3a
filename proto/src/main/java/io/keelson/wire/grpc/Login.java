package io.keelson.wire.grpc;

import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.model.Answer;
import io.keelson.proto.v1.LoginRequest;
import io.keelson.proto.v1.LoginResponse;
import io.keelson.security.sasl.Conversation;
import io.keelson.security.sasl.Credentials;
import io.keelson.wire.CallOrigin;
import io.keelson.wire.Closure;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Logs one connection in, and holds its links back until that is done. Owned by the dialer's loop. */
final class Login implements Link.Listener<LoginResponse> {
    private static final long TIMEOUT_MILLIS = 10_000;

    /** Kerberos waits for its servers. */
    private static final Executor STEPS =
            Executors.newCachedThreadPool(new DefaultThreadFactory("keelson-login", true));

    private final Loop loop;
    private final Credentials credentials;
    private final String host;
    private final String clientId;
    private final DialledLink<LoginRequest, LoginResponse> link;
    private final Consumer<Closure> onDenied;
    private final Alarm deadline;
    private final List<DialledLink<?, ?>> waiting = new ArrayList<>();
    private @Nullable Conversation proof;
    private @Nullable Consumer<DialledLink<?, ?>> outcome;
    private boolean isStepping;
    private boolean hasTicket;

    Login(
            Loop loop,
            ManagedChannel channel,
            Credentials credentials,
            String host,
            String clientId,
            Consumer<Closure> onDenied) {
        this.onDenied = onDenied;
        this.loop = loop;
        this.credentials = credentials;
        this.host = host;
        this.clientId = clientId;
        this.link = new DialledLink<>(
                loop, channel.newCall(Route.LOGIN.method(), CallOptions.DEFAULT), false, answered -> {}, this);
        this.deadline =
                loop.schedule(TIMEOUT_MILLIS, () -> fail(new Closure(Closure.Kind.BROKEN, "the login took too long")));
        link.begin(Headers.of("", clientId));
        step(LoginResponse.getDefaultInstance());
    }

    /** Begins the link once there is a ticket, or ends it. */
    void escort(DialledLink<?, ?> other) {
        if (outcome == null) {
            waiting.add(other);
        } else {
            outcome.accept(other);
        }
    }

    @Override
    public void onMessage(LoginResponse response) {
        if (isStepping) {
            fail(new Closure(Closure.Kind.BROKEN, "it spoke out of turn in the login"));
        } else {
            hasTicket = !response.getTicket().isEmpty();
            step(response);
        }
    }

    @Override
    public void onClosed(Closure closure) {
        if (!hasTicket) {
            fail(closure);
        }
    }

    private void step(LoginResponse response) {
        isStepping = true;
        STEPS.execute(() -> {
            Answer<byte[]> next = Answer.attempt(() -> answer(response));
            loop.execute(() -> {
                isStepping = false;
                next.handle(
                        token -> goOn(token, response.getTicket()),
                        why -> fail(new Closure(Closure.Kind.DENIED, why.message())));
            });
        });
    }

    /** Off the loop. */
    private byte[] answer(LoginResponse response) {
        proof = proof == null ? credentials.proofFor(host) : proof;
        boolean isLast = !response.getTicket().isEmpty();
        byte[] token = isLast && proof.isComplete()
                ? new byte[0]
                : proof.answer(response.getToken().toByteArray());
        if (isLast && !proof.isComplete()) {
            throw Conversation.failure("The node has not proved who it is, and may be an impostor. Check the address.");
        }
        return token;
    }

    private void goOn(byte[] token, String ticket) {
        if (ticket.isEmpty()) {
            link.send(LoginRequest.newBuilder()
                    .setMechanism(credentials.mechanism().toString())
                    .setToken(ByteString.copyFrom(token))
                    .build());
        } else {
            end(other -> other.begin(Headers.of(CallOrigin.BEARER + ticket, clientId)));
        }
    }

    private void fail(Closure closure) {
        if (closure.kind() == Closure.Kind.DENIED) {
            onDenied.accept(closure);
        }
        end(other -> other.postClosed(closure));
    }

    private void end(Consumer<DialledLink<?, ?>> result) {
        if (outcome == null) {
            outcome = result;
            deadline.cancel();
            link.close();
            waiting.forEach(result);
            waiting.clear();
        }
    }
}
