package io.keelson.chaos;

import java.util.List;

/**
 * A fault that was injected. Times count from the start of the workload.
 *
 * @param nodeIds the nodes that it struck
 * @param healedMillis when every link was mended and every process was running again
 */
public record Fault(FaultKind kind, String description, List<Integer> nodeIds, long startMillis, long healedMillis) {
    public Fault {
        nodeIds = List.copyOf(nodeIds);
    }
}
