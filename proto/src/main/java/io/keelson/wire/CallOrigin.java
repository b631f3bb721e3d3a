package io.keelson.wire;

import io.keelson.model.UserText;
import java.util.Optional;

/**
 * Where an accepted link comes from.
 *
 * @param authorization the header of that name, or empty text
 * @param clientId what the client calls itself, which may be empty or any text at all
 */
public record CallOrigin(Line line, String authorization, String clientId) {
    public static final String BEARER = "Bearer ";

    /** Of every link that stays within one process. */
    static final CallOrigin LOCAL = new CallOrigin(
            new Line() {
                @Override
                public String host() {
                    return "127.0.0.1";
                }

                @Override
                public boolean isEncrypted() {
                    return false;
                }

                @Override
                public Optional<String> subject() {
                    return Optional.empty();
                }

                @Override
                public void trust() {}

                @Override
                public void whenEnded(Runnable task) {}

                @Override
                public void cut(String cause) {}
            },
            "",
            "");

    /** Leaves the secret out. */
    @Override
    public String toString() {
        return UserText.quote(clientId) + " at " + line.host();
    }
}
