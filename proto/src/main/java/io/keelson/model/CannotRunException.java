package io.keelson.model;

/**
 * A node cannot start or go on, for a reason that its operator can mend. The message gives the cause and the remedy.
 */
public class CannotRunException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public CannotRunException(String message) {
        super(message);
    }

    public CannotRunException(String message, Throwable cause) {
        super(message, cause);
    }
}
