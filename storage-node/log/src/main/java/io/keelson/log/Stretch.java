package io.keelson.log;

/** Consecutive offsets of one log, such as those that a scrub has yet to verify. */
record Stretch(long offset, long endOffset) {
    /** Stands for all of a log whose scrub has not begun. Its end is fixed then, or a busy log would never be done. */
    static final Stretch WHOLE = new Stretch(-1, Long.MAX_VALUE);

    static final Stretch NOTHING = new Stretch(0, 0);

    boolean isEmpty() {
        return offset >= endOffset;
    }
}
