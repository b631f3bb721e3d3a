package io.keelson.cli.lines;

/** A line of input cannot become a record. The message completes "Line N ...", with the cause and the remedy. */
public final class BadLineException extends Exception {
    private static final long serialVersionUID = 1;

    BadLineException(String message) {
        super(message, null, false, false);
    }
}
