package io.keelson.console;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import io.keelson.broker.NodeConfig;
import io.keelson.broker.Station;
import io.keelson.broker.access.Access;
import io.keelson.broker.access.Passes;
import io.keelson.console.http.Request;
import io.keelson.loop.Alarm;
import io.keelson.model.Answer;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.security.sasl.Mechanism;
import io.keelson.security.sasl.PlainExamination;
import io.keelson.security.sasl.Scram;
import io.keelson.settings.ListenerAddress;
import io.keelson.settings.TlsSettings;
import io.keelson.wire.CallOrigin;
import io.keelson.wire.Line;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whose each request is: by a session's cookie, or else as the gRPC port does. To the gate a session is a
 * connection, so it counts against the same limits and ends with its user. Owned by the station's loop.
 */
final class Reception {
    private static final long IDLE_MILLIS = 30 * 60_000;
    private static final long LIFE_MILLIS = 12 * 3_600_000;
    private static final int MAX_SESSIONS_PER_USER = 32;
    private static final Refusal NO_SESSION = new Refusal(
            ErrorCode.NOT_AUTHENTICATED,
            "This port needs a login. Use the console's page, or HTTP's Basic authentication.");

    private final Station station;
    private final Passes passes;
    private final boolean hasLogins;
    private final String cookieName;
    private final Pattern cookie;
    private final Map<String, Session> sessions = new LinkedHashMap<>();

    Reception(Station station, NodeConfig config) {
        this.station = station;
        this.passes = new Passes(station.gate(), ListenerAddress.Name.HTTP);
        this.hasLogins = TlsSettings.protocolOf(ListenerAddress.Name.HTTP, config.settings())
                .hasLogins();
        // Browsers keep cookies by host, and several nodes may share one.
        this.cookieName =
                "__Host-keelson-" + config.listener(ListenerAddress.Name.HTTP).port();
        this.cookie = Pattern.compile("(?:^|[;,] *)" + cookieName + "=([^;,]*)");
    }

    boolean hasLogins() {
        return hasLogins;
    }

    void identify(Request request, Consumer<Answer<Access>> done) {
        Optional<Session> session = sessionOf(request);
        String authorization = request.header("authorization");
        if (session.isPresent()) {
            done.accept(Answer.of(session.get().use()));
        } else if (hasLogins
                && authorization.isEmpty()
                && request.line().subject().isEmpty()) {
            // Every browser begins so, which is nothing for the audit log.
            done.accept(Answer.refused(NO_SESSION));
        } else {
            passes.identify(new CallOrigin(request.line(), authorization, ""), done);
        }
    }

    /** Answers with the header that sets the cookie. */
    void logIn(Request request, String user, String password, Consumer<Answer<String>> done) {
        sessionOf(request).ifPresent(Session::end);
        Session session = new Session(request.line());
        Consumer<Refusal> refuse = why -> {
            session.end();
            done.accept(Answer.refused(why));
        };
        Answer.attempt(() -> passes.visitOf(session).beginLogin(Mechanism.PLAIN.toString()))
                .handle(
                        login -> login.answer(
                                ByteString.copyFrom(PlainExamination.tokenOf(user, password)),
                                answer -> answer.handle(
                                        step -> done.accept(Answer.of(cookieOf(
                                                session.begin(step.access().orElseThrow())))),
                                        refuse)),
                        refuse);
    }

    /** Returns the header that removes the cookie. */
    String logOut(Request request) {
        sessionOf(request).ifPresent(Session::end);
        return cookieOf("") + "; Max-Age=0";
    }

    private String cookieOf(String secret) {
        return cookieName + "=" + secret + "; Path=/; Secure; HttpOnly; SameSite=Strict";
    }

    /** One is good only from the address that it began at, which ACLs may name. */
    private Optional<Session> sessionOf(Request request) {
        return cookie.matcher(request.header("cookie"))
                .results()
                .findFirst()
                .map(found -> sessions.get(found.group(1)))
                .filter(session -> session.host().equals(request.line().host()));
    }

    private final class Session implements Line {
        private final String secret = Scram.secret(station.secrets());
        private final String host;
        private final Optional<String> subject;
        private final List<Runnable> whenEnded = new ArrayList<>();
        private final long endMillis = station.loop().nowMillis() + LIFE_MILLIS;
        private Alarm expiry = Alarm.NONE;
        private @Nullable Access access;

        Session(Line first) {
            host = first.host();
            subject = first.subject();
        }

        /** Returns the secret. */
        String begin(Access granted) {
            List<Session> others = sessions.values().stream()
                    .filter(other -> requireNonNull(other.access).principal().equals(granted.principal()))
                    .toList();
            if (others.size() >= MAX_SESSIONS_PER_USER) {
                others.get(0).end();
            }
            access = granted;
            sessions.put(secret, this);
            use();
            return secret;
        }

        Access use() {
            expiry.cancel();
            expiry = station.loop()
                    .schedule(
                            Math.max(
                                    0,
                                    Math.min(
                                            IDLE_MILLIS,
                                            endMillis - station.loop().nowMillis())),
                            this::end);
            return requireNonNull(access);
        }

        void end() {
            sessions.remove(secret);
            expiry.cancel();
            whenEnded.forEach(Runnable::run);
            whenEnded.clear();
        }

        @Override
        public String host() {
            return host;
        }

        @Override
        public boolean isEncrypted() {
            return true;
        }

        @Override
        public Optional<String> subject() {
            return subject;
        }

        @Override
        public void trust() {}

        @Override
        public void whenEnded(Runnable task) {
            whenEnded.add(task);
        }

        @Override
        public void cut(String cause) {
            end();
        }
    }
}
