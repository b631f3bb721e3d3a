package io.keelson.chaos.bank;

import io.keelson.chaos.workload.ClientContext;
import java.util.function.Function;
import java.util.Map;
import io.keelson.settings.Settings;
import java.util.SortedMap;
import java.util.TreeMap;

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
