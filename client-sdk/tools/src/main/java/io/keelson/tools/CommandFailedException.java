package io.keelson.tools;

/** Ends a command with exit status 1. The message is all that the user sees, so it gives the cause and the remedy. */
public final class CommandFailedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public CommandFailedException(String message) {
        super(message, null, false, false);
    }
}
