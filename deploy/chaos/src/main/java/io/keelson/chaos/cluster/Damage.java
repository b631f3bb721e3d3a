package io.keelson.chaos.cluster;

import java.util.function.BooleanSupplier;

/**
 * Harm that was done to a node's files.
 *
 * @param isUnnoticed whether the harmed bytes are still in place, where the node can seem healthy without having read
 *     them
 */
public record Damage(String description, BooleanSupplier isUnnoticed) {
    /** Harm that a node cannot start without noticing. */
    static Damage plain(String description) {
        return new Damage(description, () -> false);
    }
}
