package io.keelson.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import io.keelson.broker.Broker;
import io.keelson.broker.Station;
import io.keelson.broker.access.Access;
import io.keelson.broker.access.Visit;
import io.keelson.loop.Loop;
import io.keelson.model.Answer;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.security.sasl.Mechanism;
import io.keelson.security.sasl.PlainExamination;
import io.keelson.security.sasl.Scram;
import io.keelson.settings.ListenerAddress;
import io.keelson.wire.CallOrigin;
import io.keelson.wire.Endpoint;
import io.keelson.wire.Line;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Consumer;

/**
 * Finds out whose each gRPC call on one data loop is, before any of it is read. A ticket is good only on the connection
 * that got it, and a password is checked once for each connection. Owned by that loop.
 */
public final class Reception {
    private static final String BASIC = "Basic ";
    private static final int MAX_PASSES = 64;
    private static final Refusal STALE_TICKET =
            new Refusal(ErrorCode.UNAVAILABLE, "The ticket is not of this connection. Log in again.");
    private static final Refusal BAD_HEADER = new Refusal(
            ErrorCode.NOT_AUTHENTICATED,
            "The authorization header is malformed. Give Basic, a space, and user:password in base64.");

    private final Station station;

    /** For each connection, the headers that have been accepted, the oldest first. */
    private final Map<Line, Map<String, Access>> passes = new HashMap<>();

    Reception(Station station) {
        this.station = station;
    }

    /** Serves a route on all of these. The session gets the broker of whoever has called. */
    public static <Q, R> Endpoint<Q, R> serve(
            List<Reception> all, Route<Q, R> route, BiFunction<Broker, Link<R>, Link.Listener<Q>> session) {
        return endpoint(
                all,
                route,
                (reception, link) -> new Admission<>(
                                link, admitted -> reception.admit(route, link.origin(), admitted), session)
                        .start());
    }

    static <Q, R> Endpoint<Q, R> endpoint(
            List<Reception> all, Route<Q, R> route, BiFunction<Reception, Link<R>, Link.Listener<Q>> acceptor) {
        List<Loop> loops =
                all.stream().map(reception -> reception.station.loop()).toList();
        return new Endpoint<>(route, loops, (loop, link) -> acceptor.apply(all.get(loops.indexOf(loop)), link));
    }

    Loop loop() {
        return station.loop();
    }

    Visit visitOf(Line line) {
        return station.gate().visitOf(line, ListenerAddress.Name.CLIENT);
    }

    String issueTicket(Line line, Access access) {
        String ticket = Scram.secret(station.secrets());
        remember(line, CallOrigin.BEARER + ticket, access);
        return ticket;
    }

    /** A stream of the SDK must not fall silent, so its session takes the turns, and only the others wait here. */
    private void admit(Route<?, ?> route, CallOrigin origin, Admission.Verdict verdict) {
        identify(
                origin,
                answer -> answer.handle(
                        access -> {
                            access.setClientId(origin.clientId());
                            Runnable start = () -> verdict.admit(station.brokerFor(access));
                            if (route.hasOneRequest()) {
                                access.throttle().inTurn(verdict::isAwaited, start);
                            } else {
                                start.run();
                            }
                        },
                        verdict::turnAway));
    }

    private void identify(CallOrigin origin, Consumer<Answer<Access>> done) {
        Visit visit = visitOf(origin.line());
        String header = origin.authorization();
        Access known = passes.getOrDefault(origin.line(), Map.of()).get(header);
        if (header.isEmpty() || visit.mechanisms().isEmpty()) {
            done.accept(Answer.attempt(visit::withoutLogin));
        } else if (known != null) {
            done.accept(Answer.of(known));
        } else if (header.regionMatches(true, 0, BASIC, 0, BASIC.length())) {
            checkPassword(visit, origin, done);
        } else {
            done.accept(Answer.refused(header.startsWith(CallOrigin.BEARER) ? STALE_TICKET : BAD_HEADER));
        }
    }

    private void checkPassword(Visit visit, CallOrigin origin, Consumer<Answer<Access>> done) {
        Consumer<Refusal> refuse = why -> done.accept(Answer.refused(why));
        try {
            ByteString token = plainTokenIn(origin.authorization());
            visit.beginLogin(Mechanism.PLAIN.toString())
                    .answer(
                            token,
                            answer -> answer.handle(
                                    step -> {
                                        remember(
                                                origin.line(),
                                                origin.authorization(),
                                                step.access().orElseThrow());
                                        done.accept(Answer.of(step.access().orElseThrow()));
                                    },
                                    refuse));
        } catch (RefusedException refused) {
            refuse.accept(refused.refusal());
        }
    }

    private static ByteString plainTokenIn(String header) {
        try {
            String pair = new String(
                    Base64.getDecoder().decode(header.substring(BASIC.length()).strip()), UTF_8);
            int colon = pair.indexOf(':');
            if (colon > 0) {
                return ByteString.copyFrom(
                        PlainExamination.tokenOf(pair.substring(0, colon), pair.substring(colon + 1)));
            }
        } catch (IllegalArgumentException notBase64) {
            // The same answer fits.
        }
        throw new RefusedException(BAD_HEADER);
    }

    private void remember(Line line, String header, Access access) {
        Map<String, Access> ofLine = passes.computeIfAbsent(line, first -> {
            line.whenEnded(() -> loop().execute(() -> passes.remove(line)));
            return new LinkedHashMap<>();
        });
        ofLine.put(header, access);
        if (ofLine.size() > MAX_PASSES) {
            ofLine.remove(ofLine.keySet().iterator().next());
        }
    }
}
