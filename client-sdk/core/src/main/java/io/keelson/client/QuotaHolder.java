package io.keelson.client;

import java.util.Optional;

/**
 * Whom a quota binds: a user, a client id, or the two together. All their connections to a node share it.
 *
 * @param user a principal without its {@code User:}, or {@link #DEFAULT}
 */
public record QuotaHolder(Optional<String> user, Optional<String> clientId) {
    /** In the place of a name: each one that has no quota of its own gets this one, for itself. */
    public static final String DEFAULT = "";

    /** All the clients of a user. */
    public static QuotaHolder ofUser(String name) {
        return new QuotaHolder(Optional.of(name), Optional.empty());
    }

    /** All clients with this id, of any user. A client chooses its own id, so this binds only the willing. */
    public static QuotaHolder ofClient(String id) {
        return new QuotaHolder(Optional.empty(), Optional.of(id));
    }

    /** Only this user's clients with that id. */
    public QuotaHolder andClient(String id) {
        return new QuotaHolder(user, Optional.of(id));
    }
}
