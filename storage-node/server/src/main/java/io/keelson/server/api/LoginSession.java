package io.keelson.server.api;

import io.keelson.broker.access.Login;
import io.keelson.loop.Alarm;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.LoginRequest;
import io.keelson.proto.v1.LoginResponse;
import io.keelson.wire.Closure;
import io.keelson.wire.Link;
import org.jspecify.annotations.Nullable;

/** One call of Login. */
final class LoginSession implements Link.Listener<LoginRequest> {
    private static final long TIMEOUT_MILLIS = 15_000;

    private final Reception reception;
    private final Link<LoginResponse> link;
    private final Alarm deadline;
    private @Nullable Login login;

    LoginSession(Reception reception, Link<LoginResponse> link) {
        this.reception = reception;
        this.link = link;
        this.deadline =
                reception.loop().schedule(TIMEOUT_MILLIS, () -> link.abort("The login took too long. Try again."));
    }

    @Override
    public void onMessage(LoginRequest request) {
        try {
            login = login != null
                    ? login
                    : reception.passes().visitOf(link.origin().line()).beginLogin(request.getMechanism());
            login.answer(request.getToken(), answer -> answer.handle(this::send, this::refuse));
        } catch (RefusedException refused) {
            refuse(refused.refusal());
        }
    }

    @Override
    public void onClosed(Closure closure) {
        deadline.cancel();
    }

    private void send(Login.Step step) {
        link.send(LoginResponse.newBuilder()
                .setToken(step.token())
                .setTicket(step.access()
                        .map(access ->
                                reception.passes().issueTicket(link.origin().line(), access))
                        .orElse(""))
                .build());
        if (step.access().isPresent()) {
            deadline.cancel();
            link.close();
        }
    }

    private void refuse(Refusal why) {
        deadline.cancel();
        link.refuse(why);
    }
}
