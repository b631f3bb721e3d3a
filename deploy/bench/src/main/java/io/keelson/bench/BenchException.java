package io.keelson.bench;

/** A measurement cannot be finished, or would not be true. The message gives the cause and the remedy. */
public final class BenchException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public BenchException(String message) {
        super(message);
    }

    public BenchException(String message, Throwable cause) {
        super(message, cause);
    }

    static void requireNotInterrupted() {
        if (Thread.interrupted()) {
            throw new BenchException("Interrupted, so there are no figures.");
        }
    }
}
