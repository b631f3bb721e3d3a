package io.keelson.broker.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import io.keelson.model.Answer;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.security.sasl.Mechanism;
import io.keelson.security.sasl.PlainExamination;
import io.keelson.security.sasl.Scram;
import io.keelson.settings.ListenerAddress;
import io.keelson.wire.CallOrigin;
import io.keelson.wire.Line;
import io.keelson.wire.Mandate;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Finds out whose each call to one listener is, by its authorization header. A ticket is good only on the connection
 * that got it, and a password is checked once for each connection. Owned by the gate's loop.
 */
public final class Passes {
    private static final String BASIC = "Basic ";
    private static final int MAX_PASSES = 64;
    private static final Refusal STALE_TICKET =
            new Refusal(ErrorCode.UNAVAILABLE, "The ticket is not of this connection. Log in again.");
    private static final Refusal BAD_HEADER = new Refusal(
            ErrorCode.NOT_AUTHENTICATED,
            "The authorization header is malformed. Give Basic, a space, and user:password in base64.");

    private static final Refusal NO_MANDATE = new Refusal(
            ErrorCode.NOT_AUTHENTICATED, "This is a node's port for other nodes. Connect to its CLIENT listener.");

    private final Gate gate;
    private final ListenerAddress.Name listener;

    /** For each connection, the headers that have been accepted, the oldest first. */
    private final Map<Line, Map<String, Access>> passes = new HashMap<>();

    public Passes(Gate gate, ListenerAddress.Name listener) {
        this.gate = gate;
        this.listener = listener;
    }

    public Visit visitOf(Line line) {
        return gate.visitOf(line, listener);
    }

    public String issueTicket(Line line, Access access) {
        String ticket = Scram.secret(gate.shared().environment().secrets());
        remember(line, CallOrigin.BEARER + ticket, access);
        return ticket;
    }

    /** The answer may come from inside this call. */
    public void identify(CallOrigin origin, Consumer<Answer<Access>> done) {
        Visit visit = visitOf(origin.line());
        String header = origin.authorization();
        Access known = passes.getOrDefault(origin.line(), Map.of()).get(header);
        if (listener == ListenerAddress.Name.PEER) {
            done.accept(Mandate.in(header)
                    .map(mandate -> Answer.attempt(() -> visit.under(mandate)))
                    .orElse(Answer.refused(NO_MANDATE)));
        } else if (header.isEmpty() || visit.mechanisms().isEmpty()) {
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
            line.whenEnded(() -> gate.loop().execute(() -> passes.remove(line)));
            return new LinkedHashMap<>();
        });
        ofLine.put(header, access);
        if (ofLine.size() > MAX_PASSES) {
            ofLine.remove(ofLine.keySet().iterator().next());
        }
    }
}
