package io.keelson.client;

/** Hears why a client is held up while it retries, so that a person need not wait for a timeout to find out. */
@FunctionalInterface
public interface TroubleListener {
    /**
     * Called on the client's callback thread once a hold-up has lasted a second, and then every ten seconds, or sooner
     * if its cause changes. It also hears of records that are lost after their receipts. Return quickly.
     */
    void onTrouble(Trouble trouble);
}
