package io.keelson.client;

/**
 * The write may have taken effect, or may yet. To send a record again may repeat it, so either look for it first, or
 * give it a key by which its readers can drop a repeat. After {@link Producer#commitTransaction}, call
 * {@link Producer#abortTransaction} to find out.
 */
public final class OutcomeUnknownException extends WriteException {
    private static final long serialVersionUID = 1;

    public OutcomeUnknownException(Reason reason, String message) {
        super(reason, message, null);
    }
}
