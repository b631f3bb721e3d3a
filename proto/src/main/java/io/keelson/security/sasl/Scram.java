package io.keelson.security.sasl;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.UserChange;
import io.keelson.proto.v1.Verifier;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.random.RandomGenerator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/** The arithmetic of RFC 5802, for each hash. */
public enum Scram {
    SHA_256(256, Verifier.Hash.SHA_256, Mechanism.SCRAM_SHA_256),
    SHA_512(512, Verifier.Hash.SHA_512, Mechanism.SCRAM_SHA_512);

    public static final int MIN_ITERATIONS = 4096;
    public static final int MAX_ITERATIONS = 16_384;

    /** The same for a user that does not exist. */
    static final String WRONG_PASSWORD = "The user name or the password is wrong. Check both, and the mechanism.";

    private static final int SALT_BITS = 130;

    private final int bits;
    private final Verifier.Hash hash;
    private final Mechanism mechanism;

    Scram(int bits, Verifier.Hash hash, Mechanism mechanism) {
        this.bits = bits;
        this.hash = hash;
        this.mechanism = mechanism;
    }

    public static Optional<Scram> of(Verifier.Hash hash) {
        return Stream.of(values()).filter(scram -> scram.hash == hash).findFirst();
    }

    public static Scram of(Mechanism mechanism) {
        return Stream.of(values())
                .filter(scram -> scram.mechanism == mechanism)
                .findFirst()
                .orElseThrow();
    }

    /** Gives the user this password for every hash. The generator must be a secure one. */
    public static UserChange passwordOf(String user, String password, RandomGenerator random) {
        UserChange.Builder change = UserChange.newBuilder().setName(user);
        for (Scram scram : values()) {
            byte[] salt = secret(random).getBytes(UTF_8);
            change.addSet(scram.verifier(scram.salted(password, salt, MIN_ITERATIONS), salt, MIN_ITERATIONS));
        }
        return change.build();
    }

    /** For a salt, a nonce or a ticket. It looks like the salts that Kafka's tools choose, so no user stands out. */
    public static String secret(RandomGenerator random) {
        byte[] bytes = new byte[SALT_BITS];
        random.nextBytes(bytes);
        return textOf(bytes);
    }

    public Verifier.Hash hash() {
        return hash;
    }

    public Mechanism mechanism() {
        return mechanism;
    }

    public int keyBytes() {
        return bits / Byte.SIZE;
    }

    public Verifier verifier(byte[] saltedPassword, byte[] salt, int iterations) {
        return Verifier.newBuilder()
                .setHash(hash)
                .setIterations(iterations)
                .setSalt(ByteString.copyFrom(salt))
                .setStoredKey(ByteString.copyFrom(digest(clientKey(saltedPassword))))
                .setServerKey(ByteString.copyFrom(hmac(saltedPassword, "Server Key")))
                .build();
    }

    /** What stands in for a user that does not exist. It is always the same for a name, and no password fits it. */
    public Verifier decoy(ByteString key, String user) {
        byte[] seed = hmac(key.concat(ByteString.copyFromUtf8("decoy")).toByteArray(), user);
        return Verifier.newBuilder()
                .setHash(hash)
                .setIterations(MIN_ITERATIONS)
                .setSalt(ByteString.copyFromUtf8(textOf(seed)))
                .setStoredKey(ByteString.copyFrom(new byte[keyBytes()]))
                .setServerKey(ByteString.copyFrom(new byte[keyBytes()]))
                .build();
    }

    /** The RFC's Hi, which is PBKDF2. */
    public byte[] salted(String password, byte[] salt, int iterations) {
        try {
            return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA" + bits)
                    .generateSecret(new PBEKeySpec(password.toCharArray(), salt, iterations, bits))
                    .getEncoded();
        } catch (GeneralSecurityException absent) {
            throw lacking(absent);
        }
    }

    byte[] clientKey(byte[] saltedPassword) {
        return hmac(saltedPassword, "Client Key");
    }

    /** Takes the same time however much of it matches. */
    boolean fits(byte[] clientKey, Verifier verifier) {
        return MessageDigest.isEqual(digest(clientKey), verifier.getStoredKey().toByteArray());
    }

    /** Turns a client's key into its proof, and the proof back into the key. */
    byte[] masked(byte[] bytes, Verifier verifier, String transcript) {
        byte[] result = hmac(verifier.getStoredKey().toByteArray(), transcript);
        for (int i = 0; i < result.length; i++) {
            result[i] ^= bytes[i];
        }
        return result;
    }

    /** The server's last message. */
    byte[] signature(Verifier verifier, String transcript) {
        return ("v=" + base64(hmac(verifier.getServerKey().toByteArray(), transcript))).getBytes(UTF_8);
    }

    static String base64(byte[] bytes) {
        return Base64.getEncoder().encodeToString(bytes);
    }

    /** The groups of a message of this form, counted from 0. */
    static List<String> partsOf(byte[] token, Pattern form) {
        Matcher parts = form.matcher(new String(token, UTF_8));
        if (!parts.matches()) {
            throw malformed();
        }
        return IntStream.rangeClosed(1, parts.groupCount())
                .mapToObj(group -> Objects.requireNonNullElse(parts.group(group), ""))
                .toList();
    }

    static byte[] fromBase64(String text) {
        try {
            return Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException notBase64) {
            throw malformed();
        }
    }

    static RefusedException malformed() {
        return Conversation.failure(
                "A message of the login is malformed. Check that both ends use the same mechanism.");
    }

    private byte[] hmac(byte[] key, String text) {
        try {
            Mac mac = Mac.getInstance("HmacSHA" + bits);
            mac.init(new SecretKeySpec(key, mac.getAlgorithm()));
            return mac.doFinal(text.getBytes(UTF_8));
        } catch (GeneralSecurityException absent) {
            throw lacking(absent);
        }
    }

    private byte[] digest(byte[] bytes) {
        try {
            return MessageDigest.getInstance("SHA-" + bits).digest(bytes);
        } catch (GeneralSecurityException absent) {
            throw lacking(absent);
        }
    }

    private static String textOf(byte[] random) {
        return new BigInteger(1, random).mod(BigInteger.TWO.pow(SALT_BITS)).toString(Character.MAX_RADIX);
    }

    private static IllegalStateException lacking(GeneralSecurityException cause) {
        return new IllegalStateException("This JDK lacks an algorithm that SCRAM needs", cause);
    }
}
