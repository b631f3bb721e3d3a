package io.keelson.quorum.store;

import io.keelson.model.UserText;

/** The store cannot be trusted. The message says why, as a clause. */
final class DamagedStoreException extends Exception {
    private static final long serialVersionUID = 1;

    DamagedStoreException(String reason) {
        super(reason);
    }

    DamagedStoreException(String reason, Throwable cause) {
        super(reason + " (" + UserText.escape(String.valueOf(cause.getMessage())) + ")", cause);
    }
}
