package io.keelson.state;

/** How often an input takes effect in a {@link StatefulProcessor}'s output. In its stores it always does so once. */
public enum Guarantee {
    /** The output commits with the offsets and the changelogs. Read it with {@code read_committed}. */
    EXACTLY_ONCE,

    /** The output is written outside the transaction, and before it commits. Readers get it sooner, and maybe twice. */
    AT_LEAST_ONCE
}
