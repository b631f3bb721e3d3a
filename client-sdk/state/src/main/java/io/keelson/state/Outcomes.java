package io.keelson.state;

import static java.util.Objects.requireNonNull;

import io.keelson.client.KeelsonException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Reads the futures of the SDK's calls that have ended. */
final class Outcomes {
    private Outcomes() {}

    /** @throws KeelsonException the call's own, if it failed */
    static <T> T of(CompletableFuture<T> call) {
        try {
            return call.join();
        } catch (CompletionException failed) {
            throw (KeelsonException) requireNonNull(failed.getCause());
        }
    }
}
