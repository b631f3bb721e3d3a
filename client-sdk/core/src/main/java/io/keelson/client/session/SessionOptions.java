package io.keelson.client.session;

import io.keelson.model.Address;
import io.keelson.settings.ClientSettings;
import io.keelson.settings.Settings;
import java.util.List;

/** The values of {@link ClientSettings} that cores use. */
public record SessionOptions(
        List<Address> bootstrap, int requestTimeoutMillis, int maxBackoffMillis, int apiTimeoutMillis) {
    public SessionOptions {
        bootstrap = bootstrap.stream().distinct().toList();
    }

    public static SessionOptions from(Settings settings) {
        return new SessionOptions(
                settings.get(ClientSettings.BOOTSTRAP_SERVERS),
                settings.get(ClientSettings.REQUEST_TIMEOUT_MS),
                settings.get(ClientSettings.RETRY_BACKOFF_MS),
                settings.get(ClientSettings.DEFAULT_API_TIMEOUT_MS));
    }
}
