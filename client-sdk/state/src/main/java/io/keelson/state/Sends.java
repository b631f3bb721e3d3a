package io.keelson.state;

import static java.util.Objects.requireNonNull;

import io.keelson.client.KeelsonException;
import io.keelson.client.Receipt;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Reads the outcomes of sends that have ended. */
final class Sends {
    private Sends() {}

    /** @throws KeelsonException the send's own, if it failed */
    static Receipt receiptOf(CompletableFuture<Receipt> send) {
        try {
            return send.join();
        } catch (CompletionException failed) {
            throw (KeelsonException) requireNonNull(failed.getCause());
        }
    }
}
