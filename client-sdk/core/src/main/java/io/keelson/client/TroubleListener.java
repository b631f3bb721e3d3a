package io.keelson.client;

/** Hears why a client is held up while it retries, so that a person need not wait for a timeout to find out. */
@FunctionalInterface
public interface TroubleListener {
    /**
     * Called on the client's callback thread once a hold-up has lasted a second, and then every ten seconds, or sooner
     * if its cause changes. Return quickly.
     */
    void onTrouble(Trouble trouble);

    /**
     * Called on the same thread when records may have been lost after their receipts, as with {@link Acks#NONE} or
     * after an unclean election. The producer does not send them again. One call can stand for many losses.
     *
     * <p>A consumer calls it when {@code auto.offset.reset} has moved it, and when it may have missed tombstones.
     */
    default void onLoss(Trouble loss) {
        onTrouble(loss);
    }
}
