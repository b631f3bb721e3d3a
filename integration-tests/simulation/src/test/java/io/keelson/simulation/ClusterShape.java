package io.keelson.simulation;

import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * How many nodes a cluster has, and how they are set up. Nodes are numbered from 1, and the first ones vote.
 *
 * @param votersStore false if the voters are controllers only
 */
public record ClusterShape(int nodes, int voters, boolean votersStore, Map<String, String> settings) {
    public static ClusterShape combined(int nodes) {
        return new ClusterShape(nodes, Math.min(nodes, 3), true, Map.of());
    }

    public static ClusterShape separate(int voters, int storageNodes) {
        return new ClusterShape(voters + storageNodes, voters, false, Map.of());
    }

    public ClusterShape with(String setting, Object value) {
        Map<String, String> more = new TreeMap<>(settings);
        more.put(setting, value.toString());
        return new ClusterShape(nodes, voters, votersStore, more);
    }

    public int storageNodes() {
        return votersStore ? nodes : nodes - voters;
    }

    Settings settingsOf(int nodeId) {
        Map<String, String> all = new TreeMap<>(settings);
        all.put("node.id", String.valueOf(nodeId));
        all.put("data.dir", Machine.DATA_DIR.toString());
        all.put("listeners", "CLIENT://node%d:7400,PEER://node%d:7401".formatted(nodeId, nodeId));
        all.put(
                "controller.quorum.voters",
                IntStream.rangeClosed(1, voters)
                        .mapToObj(id -> id + "@node" + id + ":7401")
                        .collect(Collectors.joining(",")));
        if (nodeId <= voters && !votersStore) {
            all.put("process.roles", "controller");
        } else if (votersStore) {
            all.put("process.roles", "storage,controller");
        }
        return NodeSettings.CATALOG.parse(all);
    }
}
