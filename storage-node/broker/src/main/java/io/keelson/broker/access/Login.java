package io.keelson.broker.access;

import com.google.protobuf.ByteString;
import io.keelson.model.Answer;
import io.keelson.model.Limits;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.peer.v1.UserRecord;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Verifier;
import io.keelson.quorum.image.SecurityImage;
import io.keelson.security.Principals;
import io.keelson.security.sasl.Conversation;
import io.keelson.security.sasl.Mechanism;
import io.keelson.security.sasl.PlainExamination;
import io.keelson.security.sasl.Scram;
import io.keelson.security.sasl.ScramExamination;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One exchange of SASL, whatever wire carries its tokens. Owned by the connection's loop. */
public final class Login {
    private static final Refusal TOO_MANY_FAILURES = new Refusal(
            ErrorCode.UNAVAILABLE,
            "Too many logins of this user have failed from this address. Correct the password, and try again.");
    private static final Refusal OUT_OF_TURN = Refusal.of(
            ErrorCode.NOT_AUTHENTICATED,
            "A message of the login is out of turn, or over %d bytes. Check the client.",
            Limits.MAX_LOGIN_BYTES);
    private static final Refusal BUSY =
            new Refusal(ErrorCode.UNAVAILABLE, "The node has as many logins under way as it may. Try again shortly.");
    private static final Refusal USER_CHANGED =
            new Refusal(ErrorCode.UNAVAILABLE, "The user has changed during the login. Try again.");

    /**
     * The answer to one token.
     *
     * @param access present once the login has succeeded
     */
    public record Step(ByteString token, Optional<Access> access) {}

    private final Gate gate;
    private final Visit visit;
    private final Mechanism mechanism;
    private SecurityImage known = SecurityImage.EMPTY;
    private Conversation.@Nullable Examination examination;
    private boolean takesToken = true;

    Login(Gate gate, Visit visit, Mechanism mechanism) {
        this.gate = gate;
        this.visit = visit;
        this.mechanism = mechanism;
    }

    /** Answers once, and never from inside this call. After a refusal the login is over. */
    public void answer(ByteString token, Consumer<Answer<Step>> client) {
        boolean isInTurn = takesToken && token.size() <= Limits.MAX_LOGIN_BYTES;
        if (!isInTurn || !gate.ledger().beginLoginStep(visit.host())) {
            gate.loop().execute(() -> client.accept(Answer.refused(isInTurn ? BUSY : OUT_OF_TURN)));
            return;
        }
        Consumer<Answer<Step>> done = answer -> {
            gate.ledger().endLoginStep(visit.host());
            client.accept(answer);
        };
        takesToken = false;
        if (examination != null) {
            examine(examination, token, done);
        } else {
            gate.afterRefresh(() -> {
                known = gate.security();
                examination = begin();
                examine(examination, token, done);
            });
        }
    }

    private Conversation.Examination begin() {
        AccessEnvironment environment = gate.shared().environment();
        return switch (mechanism) {
            case GSSAPI -> environment.kerberos().orElseThrow().get();
            case PLAIN -> new PlainExamination(name -> verifierOf(name, Scram.SHA_256, Scram.SHA_512));
            case SCRAM_SHA_256, SCRAM_SHA_512 ->
                new ScramExamination(
                        Scram.of(mechanism),
                        name -> verifierOf(name, Scram.of(mechanism)),
                        Scram.secret(environment.secrets()));
        };
    }

    /** The decoy is made in any case, so that both take the same time. */
    private Verifier verifierOf(String name, Scram... choices) {
        Verifier decoy = choices[0].decoy(known.decoyKey(), name);
        return known.user(name).stream()
                .flatMap(user -> user.getVerifiersList().stream())
                .filter(verifier -> Stream.of(choices).anyMatch(scram -> scram.hash() == verifier.getHash()))
                .findFirst()
                .orElse(decoy);
    }

    private void examine(Conversation.Examination ongoing, ByteString token, Consumer<Answer<Step>> done) {
        gate.shared().environment().loginThread().execute(() -> {
            Answer<ByteString> next = Answer.attempt(() -> ByteString.copyFrom(ongoing.answer(token.toByteArray())));
            gate.loop().execute(() -> {
                if (next instanceof Answer.Given<ByteString> challenge && !ongoing.isComplete()) {
                    takesToken = true;
                    done.accept(Answer.of(new Step(challenge.value(), Optional.empty())));
                } else {
                    pronounce(ongoing.name(), next, done);
                }
            });
        });
    }

    private void pronounce(String name, Answer<ByteString> verdict, Consumer<Answer<Step>> done) {
        OptionalLong delayMillis = gate.shared()
                .penalties()
                .delayMillis(
                        visit.host(),
                        name,
                        verdict instanceof Answer.Given,
                        gate.loop().nowMillis());
        Answer<ByteString> told = delayMillis.isPresent() ? verdict : Answer.refused(TOO_MANY_FAILURES);
        gate.loop()
                .schedule(
                        delayMillis.orElse(0),
                        () -> told.handle(
                                last -> done.accept(Answer.attempt(() -> new Step(last, Optional.of(admit(name))))),
                                why -> done.accept(Answer.refused(visit.refuseLogin(
                                                name.isEmpty() ? "" : Principals.named(name), mechanism.toString(), why)
                                        .refusal()))));
    }

    private Access admit(String name) {
        if (mechanism == Mechanism.GSSAPI) {
            return visit.admit(Principals.named(name), mechanism.toString());
        }
        UserRecord user = known.user(name)
                .filter(proved -> gate.security().user(name).equals(Optional.of(proved)))
                .orElseThrow(() -> new RefusedException(USER_CHANGED));
        return visit.admit(user, mechanism);
    }
}
