package io.keelson.security;

import io.keelson.model.Limits;
import io.keelson.model.UserText;

/** A principal is {@code User:} and a name: that of a user, a certificate's subject, or a Kerberos principal. */
public final class Principals {
    private static final String PREFIX = "User:";

    /** In an ACL. */
    public static final String EVERYONE = PREFIX + "*";

    /** A client that was not asked who it is. */
    public static final String ANONYMOUS = PREFIX + "ANONYMOUS";

    private Principals() {}

    public static String named(String name) {
        return PREFIX + name;
    }

    public static String nameOf(String principal) {
        return principal.substring(PREFIX.length());
    }

    public static boolean isValid(String principal) {
        return principal.startsWith(PREFIX) && isName(nameOf(principal), Limits.MAX_PRINCIPAL_CHARS - PREFIX.length());
    }

    /** Whether it is one printable line within the limit, with no space at either end that a reader would miss. */
    public static boolean isName(String text, int maxChars) {
        return !text.isEmpty()
                && text.length() <= maxChars
                && UserText.escape(text).strip().equals(text);
    }
}
