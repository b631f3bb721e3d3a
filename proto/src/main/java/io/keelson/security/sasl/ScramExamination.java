package io.keelson.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.proto.v1.Verifier;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A node's end of SCRAM. It ignores extensions, and offers no channel binding. */
public final class ScramExamination implements Conversation.Examination {
    private static final Pattern GREETING = Pattern.compile("([ny],(?:a=([^,]+))?,)(n=([^,]+),r=([^,]+)(?:,.*)?)");
    private static final Pattern RESPONSE = Pattern.compile("(c=([^,]+),r=([^,]+)(?:,.*)?),p=([^,]+)");

    private final Scram scram;
    private final Function<String, Verifier> verifiers;
    private String nonce;
    private String name = "";
    private String binding = "";
    private String transcript = "";
    private @Nullable Verifier verifier;
    private boolean isComplete;

    /** The function gives a decoy for a user that does not exist. */
    public ScramExamination(Scram scram, Function<String, Verifier> verifiers, String nonce) {
        this.scram = scram;
        this.verifiers = verifiers;
        this.nonce = nonce;
    }

    @Override
    public byte[] answer(byte[] token) {
        return verifier == null ? challenge(token) : judge(token, verifier);
    }

    @Override
    public boolean isComplete() {
        return isComplete;
    }

    @Override
    public String name() {
        return name;
    }

    private byte[] challenge(byte[] greeting) {
        List<String> parts = Scram.partsOf(greeting, GREETING);
        name = parts.get(3).replace("=2C", ",").replace("=3D", "=");
        PlainExamination.requireNoDeputy(parts.get(1), parts.get(3));
        binding = Scram.base64(parts.get(0).getBytes(UTF_8));
        nonce = parts.get(4) + nonce;
        verifier = verifiers.apply(name);
        String challenge = "r=" + nonce + ",s="
                + Scram.base64(verifier.getSalt().toByteArray()) + ",i=" + verifier.getIterations();
        transcript = parts.get(2) + "," + challenge + ",";
        return challenge.getBytes(UTF_8);
    }

    private byte[] judge(byte[] response, Verifier known) {
        List<String> parts = Scram.partsOf(response, RESPONSE);
        byte[] proof = Scram.fromBase64(parts.get(3));
        // Older releases of librdkafka put their own nonce before it once more.
        if (!parts.get(1).equals(binding) || !parts.get(2).endsWith(nonce) || proof.length != scram.keyBytes()) {
            throw Scram.malformed();
        }
        String whole = transcript + parts.get(0);
        if (!scram.fits(scram.masked(proof, known, whole), known)) {
            throw Conversation.failure(Scram.WRONG_PASSWORD);
        }
        isComplete = true;
        return scram.signature(known, whole);
    }
}
