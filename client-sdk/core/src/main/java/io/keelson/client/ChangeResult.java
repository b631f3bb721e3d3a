package io.keelson.client;

import java.util.List;

/**
 * A change that the cluster has committed.
 *
 * @param warnings consequences that a person should hear of, such as that keys will move
 */
public record ChangeResult(List<String> warnings) {
    public ChangeResult {
        warnings = List.copyOf(warnings);
    }
}
