package io.keelson.client;

/** Sets up an {@link Admin}. */
public final class AdminBuilder extends ClientBuilder<AdminBuilder> {
    AdminBuilder() {}

    /** Starts the client, without waiting for the cluster. Close it when you are done. */
    public Admin build() {
        throw new UnsupportedOperationException();
    }

    @Override
    AdminBuilder self() {
        return this;
    }
}
