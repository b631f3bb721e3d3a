package io.keelson.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import io.keelson.proto.v1.Verifier;
import java.security.MessageDigest;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A client's end of SCRAM. It is complete once the node has proved that it knows the verifier. */
public final class ScramProof implements Conversation {
    private static final String NO_CHANNEL_BINDING = "n,,";
    private static final Pattern CHALLENGE = Pattern.compile("r=([^,]+),s=([^,]+),i=(\\d{1,9})(?:,.*)?");

    /** Derives the salted password, or remembers it. */
    public interface Password {
        byte[] salted(ByteString salt, int iterations);
    }

    private final Scram scram;
    private final Password password;
    private final String nonce;
    private final String greeting;
    private boolean hasGreeted;
    private byte @Nullable [] expected;
    private boolean isComplete;

    public ScramProof(Scram scram, String user, Password password, String nonce) {
        this.scram = scram;
        this.password = password;
        this.nonce = nonce;
        this.greeting = "n=" + user.replace("=", "=3D").replace(",", "=2C") + ",r=" + nonce;
    }

    @Override
    public byte[] answer(byte[] token) {
        if (!hasGreeted) {
            hasGreeted = true;
            return (NO_CHANNEL_BINDING + greeting).getBytes(UTF_8);
        }
        if (expected == null) {
            return prove(token);
        }
        if (!MessageDigest.isEqual(token, expected)) {
            throw Conversation.failure(
                    "The node does not know the password, and may be an impostor. Check the address.");
        }
        isComplete = true;
        return new byte[0];
    }

    @Override
    public boolean isComplete() {
        return isComplete;
    }

    private byte[] prove(byte[] challenge) {
        List<String> parts = Scram.partsOf(challenge, CHALLENGE);
        byte[] salt = Scram.fromBase64(parts.get(1));
        int iterations = Integer.parseInt(parts.get(2));
        if (!parts.get(0).startsWith(nonce) || iterations < Scram.MIN_ITERATIONS || iterations > Scram.MAX_ITERATIONS) {
            throw Scram.malformed();
        }
        byte[] salted = password.salted(ByteString.copyFrom(salt), iterations);
        Verifier verifier = scram.verifier(salted, salt, iterations);
        String response = "c=" + Scram.base64(NO_CHANNEL_BINDING.getBytes(UTF_8)) + ",r=" + parts.get(0);
        String transcript = String.join(",", greeting, new String(challenge, UTF_8), response);
        expected = scram.signature(verifier, transcript);
        return (response + ",p=" + Scram.base64(scram.masked(scram.clientKey(salted), verifier, transcript)))
                .getBytes(UTF_8);
    }
}
