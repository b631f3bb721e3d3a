package io.keelson.model;

/** Checks that stay on in production. A node that has broken one halts, since it can no longer trust its own state. */
public final class Invariant {
    private Invariant() {}

    /** Fails with the claim and its context unless the claim holds. */
    public static void check(boolean holds, String claim, Object context) {
        if (!holds) {
            throw new Violation(context + ": expected that " + claim);
        }
    }

    /** Fails with both names and values unless {@code low <= high}. */
    public static void checkAtMost(String lowName, long low, String highName, long high, Object context) {
        if (low > high) {
            throw new Violation("%s: %s (%d) has passed %s (%d)".formatted(context, lowName, low, highName, high));
        }
    }

    /** A bug in Keelson, never the fault of an input. */
    public static final class Violation extends IllegalStateException {
        private static final long serialVersionUID = 1;

        Violation(String message) {
            super(message);
        }
    }
}
