package io.keelson.cli;

/** Ends a command with exit status 1. The message is all that the user sees, so it gives the cause and the remedy. */
final class CommandFailedException extends RuntimeException {
    private static final long serialVersionUID = 1;

    CommandFailedException(String message) {
        super(message, null, false, false);
    }
}
