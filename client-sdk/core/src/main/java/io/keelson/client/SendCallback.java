package io.keelson.client;

import org.jspecify.annotations.Nullable;

/** Hears how a send ended. One callback can serve many sends. */
@FunctionalInterface
public interface SendCallback {
    /**
     * Called once for each send, with exactly one argument that is not null. A partition's records are reported in
     * order, on the producer's callback thread; a record that is refused before it joins a batch is reported on the
     * sender's thread, before {@code send} returns. Return quickly, since other callbacks wait. What this throws is
     * logged.
     */
    void onOutcome(@Nullable Receipt receipt, @Nullable WriteException failure);
}
