package io.keelson.client;

import java.util.List;

/**
 * A user that logs in with a password.
 *
 * @param mechanisms those of SCRAM that it has a verifier for. Any of them also serves PLAIN
 */
public record UserDescription(String name, List<String> mechanisms) {
    public UserDescription {
        mechanisms = List.copyOf(mechanisms);
    }
}
