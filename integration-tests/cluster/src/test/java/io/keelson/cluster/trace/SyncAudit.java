package io.keelson.cluster.trace;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Reads the system-call traces of a cluster's nodes, and finds each acknowledgement that began to leave before a sync
 * of what it vouches for had returned. A sync counts only if it is of the same file and began after the write returned.
 */
public final class SyncAudit {
    private final Map<Integer, Map<String, Long>> durableMicrosByNode = new TreeMap<>();

    /** Only the first of each is kept, since a repeat cannot be earlier. */
    private final Map<List<Object>, Acknowledgement> acknowledgements = new LinkedHashMap<>();

    private record Unsynced(String fact, long writtenMicros) {}

    /** The trace must be of the node's whole life, in which it led only this partition. */
    public void add(int nodeId, int ledPartition, Stream<String> trace) {
        Map<String, Long> durableMicros = new HashMap<>();
        Map<String, List<Unsynced>> unsyncedByFile = new HashMap<>();
        Map<String, GrpcOutput> sockets = new HashMap<>();
        for (SystemCall call : SystemCall.parse(trace)) {
            List<Unsynced> unsynced = unsyncedByFile.computeIfAbsent(call.file(), file -> new ArrayList<>());
            if (call.isSync()) {
                Predicate<Unsynced> isCovered = write -> write.writtenMicros() <= call.beganMicros();
                unsynced.stream()
                        .filter(isCovered)
                        .forEach(write -> durableMicros.merge(write.fact(), call.returnedMicros(), Math::min));
                unsynced.removeIf(isCovered);
            } else if (call.file().startsWith("socket:")) {
                sockets.computeIfAbsent(call.file(), socket -> new GrpcOutput()).add(call.written()).stream()
                        .flatMap(message ->
                                Acknowledgement.in(message, nodeId, ledPartition, call.beganMicros()).stream())
                        .forEach(ack -> acknowledgements.putIfAbsent(List.of(ack.kind(), nodeId, ack.fact()), ack));
            } else {
                Facts.in(call).forEach(fact -> unsynced.add(new Unsynced(fact, call.returnedMicros())));
            }
        }
        durableMicrosByNode.put(nodeId, durableMicros);
    }

    public List<Acknowledgement> acknowledgements(Acknowledgement.Kind kind) {
        return acknowledgements.values().stream()
                .filter(ack -> ack.kind() == kind)
                .toList();
    }

    /** An acknowledgement to a client speaks for every node, and any other for its sender. */
    public List<String> violations() {
        List<String> violations = new ArrayList<>();
        for (Acknowledgement ack : acknowledgements.values()) {
            durableMicrosByNode.forEach((nodeId, durableMicros) -> {
                boolean vouchedFor = nodeId == ack.nodeId() || ack.kind() == Acknowledgement.Kind.TO_CLIENT;
                if (vouchedFor && durableMicros.getOrDefault(ack.fact(), Long.MAX_VALUE) > ack.sentMicros()) {
                    violations.add("node %d sent %s for %s before node %d had synced it"
                            .formatted(ack.nodeId(), ack.kind(), ack.fact(), nodeId));
                }
            });
        }
        return violations;
    }
}
