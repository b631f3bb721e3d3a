package io.keelson.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.proto.v1.Verifier;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;

/** A node's end of PLAIN (RFC 4616). It checks the password against one of the user's SCRAM verifiers. */
public final class PlainExamination implements Conversation.Examination {
    private static final Pattern FORM = Pattern.compile("([^\0]*)\0([^\0]+)\0([^\0]+)");

    private final Function<String, Verifier> verifiers;
    private String name = "";
    private boolean isComplete;

    /** The function gives a decoy for a user that does not exist. */
    public PlainExamination(Function<String, Verifier> verifiers) {
        this.verifiers = verifiers;
    }

    /** The client's one message. */
    public static byte[] tokenOf(String user, String password) {
        return ("\0" + user + "\0" + password).getBytes(UTF_8);
    }

    @Override
    public byte[] answer(byte[] token) {
        List<String> parts = Scram.partsOf(token, FORM);
        name = parts.get(1);
        requireNoDeputy(parts.get(0), name);
        Verifier verifier = verifiers.apply(name);
        Scram scram = Scram.of(verifier.getHash()).orElseThrow();
        byte[] salted = scram.salted(parts.get(2), verifier.getSalt().toByteArray(), verifier.getIterations());
        if (!scram.fits(scram.clientKey(salted), verifier)) {
            throw Conversation.failure(Scram.WRONG_PASSWORD);
        }
        isComplete = true;
        return new byte[0];
    }

    @Override
    public boolean isComplete() {
        return isComplete;
    }

    @Override
    public String name() {
        return name;
    }

    static void requireNoDeputy(String actingAs, String user) {
        if (!actingAs.isEmpty() && !actingAs.equals(user)) {
            throw Conversation.failure("No user can act as another. Leave the authorization id out.");
        }
    }
}
