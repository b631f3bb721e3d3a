package io.keelson.chaos.bank;

import io.keelson.chaos.workload.ClientContext;
import io.keelson.settings.Settings;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Where a bank runs.
 *
 * @param machines gives a new process on the machine of that name; all of them share a thread
 * @param cluster the client settings that say where the cluster is
 */
public record Premises(Function<String, ClientContext> machines, Settings cluster) {
    Settings settings(Map<String, String> more) {
        SortedMap<String, String> given = new TreeMap<>(cluster.given());
        given.putAll(more);
        return new Settings(given);
    }
}
