package io.keelson.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Whose calls a node makes through the peer port, for its console. Only nodes reach that port, so it is believed.
 *
 * @param principal empty for the node itself
 * @param host where the principal has connected from
 */
public record Mandate(String principal, String host) {
    public static final Mandate OF_NODE = new Mandate("", "");

    private static final Pattern HEADER = Pattern.compile("Mandate ([^:]*):(.*)");

    /** Reads an authorization header. */
    public static Optional<Mandate> in(String header) {
        Matcher parts = HEADER.matcher(header);
        try {
            return parts.matches()
                    ? Optional.of(new Mandate(decode(parts.group(1)), decode(parts.group(2))))
                    : Optional.empty();
        } catch (IllegalArgumentException notBase64) {
            return Optional.empty();
        }
    }

    public String header() {
        return "Mandate " + encode(principal) + ":" + encode(host);
    }

    private static String encode(String text) {
        return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
    }

    private static String decode(String text) {
        return new String(Base64.getDecoder().decode(text), UTF_8);
    }
}
