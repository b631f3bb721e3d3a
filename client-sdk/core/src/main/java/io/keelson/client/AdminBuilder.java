package io.keelson.client;

import io.keelson.client.threaded.ClientSetup;
import io.keelson.client.threaded.ThreadedAdmin;
import io.keelson.settings.ClientSettings;

/** Sets up an {@link Admin}. */
public final class AdminBuilder extends ClientBuilder<AdminBuilder> {
    AdminBuilder() {}

    /** Starts the client, without waiting for the cluster. Close it when you are done. */
    public Admin build() {
        return new ThreadedAdmin(ClientSetup.parse(ClientSettings.CATALOG, settings), troubleListener);
    }

    @Override
    AdminBuilder self() {
        return this;
    }
}
