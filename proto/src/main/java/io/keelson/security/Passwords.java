package io.keelson.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.ErrorCode;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** The passwords that Keelson sets: those that survive a properties file and every mechanism unchanged. */
public final class Passwords {
    private static final int MIN_CHARS = 8;
    private static final int MAX_CHARS = 1024;

    private Passwords() {}

    /**
     * Takes the one line of a file as editors save it.
     *
     * @throws RefusedException if that is no such password
     */
    public static String read(InputStream in) throws IOException {
        // A FileInputStream's own way to do this seeks, which fails on a pipe.
        byte[] bytes = new BufferedInputStream(in).readNBytes(Integer.BYTES * (MAX_CHARS + 1));
        try {
            return require(UTF_8.newDecoder()
                    .decode(ByteBuffer.wrap(bytes))
                    .toString()
                    .replaceAll("\\A\uFEFF|[\r\n]+\\z", ""));
        } catch (CharacterCodingException notUtf8) {
            throw unfit();
        }
    }

    /** Returns it, or throws {@link RefusedException}. */
    public static String require(String password) {
        if (password.length() < MIN_CHARS || !Principals.isName(password, MAX_CHARS)) {
            throw unfit();
        }
        return password;
    }

    private static RefusedException unfit() {
        return new RefusedException(Refusal.of(
                ErrorCode.INVALID_SETTING,
                "That cannot be a password. Give one line of %d to %d printable characters"
                        + " in UTF-8, with no space at either end.",
                MIN_CHARS,
                MAX_CHARS));
    }
}
