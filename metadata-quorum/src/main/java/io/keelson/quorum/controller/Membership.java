package io.keelson.quorum.controller;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import io.keelson.model.Address;
import io.keelson.proto.peer.v1.MetadataRecord;
import io.keelson.proto.peer.v1.NodeFencing;
import io.keelson.proto.peer.v1.NodeHeartbeat;
import io.keelson.proto.peer.v1.NodeIdentity;
import io.keelson.proto.peer.v1.NodeRegistered;
import io.keelson.proto.peer.v1.RegisterNode;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.MetadataRecords;
import io.keelson.quorum.image.NodeRegistration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Registers, fences and unfences nodes, and moves their partitions to suit.
 *
 * <p>Nodes that went down together must leave the ISRs together. Taken one at a time, the first would leave an ISR that
 * still meets its minimum, and stop being a candidate although it holds everything.
 */
final class Membership {
    private static final Logger LOG = LoggerFactory.getLogger(Membership.class);

    private final Sessions sessions;
    private final Elections elections;
    private final LongSupplier clockMillis;
    private final Counter fencings;
    private final SortedMap<Integer, RegisterNode> applicants = new TreeMap<>();
    private OptionalLong gatheringSinceMillis = OptionalLong.empty();
    private boolean hasNewLife;

    Membership(Sessions sessions, Elections elections, LongSupplier clockMillis, MetricRegistry metrics) {
        this.sessions = sessions;
        this.elections = elections;
        this.clockMillis = clockMillis;
        this.fencings = metrics.counter("controller.fencings");
    }

    void onRegister(MetadataImage image, RegisterNode request) {
        Optional<NodeRegistration> previous = image.node(request.getNode().getId());
        if (isWellFormed(request.getNode())
                && !image.cluster().hasRemoved(request.getNode())
                && follows(request, previous)) {
            applicants.put(request.getNode().getId(), request);
            previous.ifPresent(sessions::onReplaced);
        }
    }

    void onHeartbeat(MetadataImage image, int nodeId, NodeHeartbeat heartbeat) {
        Optional<NodeRegistration> node = image.node(nodeId).filter(each -> each.epoch() == heartbeat.getNodeEpoch());
        if (node.isPresent()) {
            hasNewLife |= sessions.onHeartbeat(node.get(), heartbeat.getStopping());
        }
    }

    /** Whether a fencing is waiting for others that may have died at the same moment. */
    boolean isGathering() {
        return gatheringSinceMillis.isPresent();
    }

    void decide(Decision decision) {
        sessions.expire();
        applicants.entrySet().removeIf(each -> !follows(each.getValue(), decision.node(each.getKey())));
        List<Integer> fenced = fenceTheGone(decision);
        List<Integer> wiped = registerApplicants(decision);
        unfenceTheLiving(decision);
        if (hasNewLife || !fenced.isEmpty() || !wiped.isEmpty()) {
            hasNewLife = false;
            decision.committed().forEachPartition((id, state) -> {
                PartitionChange change = new PartitionChange(id, state);
                fenced.forEach(change::leave);
                wiped.forEach(node -> change.lose(node, "It came back with an empty data folder."));
                elections.fillVacancy(decision, change);
                decision.add(change);
            });
        }
    }

    private List<Integer> fenceTheGone(Decision decision) {
        List<NodeRegistration> gone = decision.committed().nodes().values().stream()
                .filter(node -> node.fenced()
                        ? sessions.isStopping(node) && !node.stopping()
                        : sessions.standing(node) == Sessions.Standing.GONE)
                .toList();
        // A node that has restarted unseen suggests that the unheard have too.
        boolean awaitsRollCall =
                !sessions.isRollCallComplete() && gone.stream().anyMatch(node -> applicants.containsKey(node.id()));
        if (gone.isEmpty() || awaitsRollCall) {
            gatheringSinceMillis = OptionalLong.empty();
            return List.of();
        }
        long nowMillis = clockMillis.getAsLong();
        gatheringSinceMillis = OptionalLong.of(gatheringSinceMillis.orElse(nowMillis));
        if (nowMillis - gatheringSinceMillis.getAsLong() < Controller.GATHER_MILLIS) {
            return List.of();
        }
        gatheringSinceMillis = OptionalLong.empty();
        for (NodeRegistration node : gone) {
            boolean stopping = sessions.isStopping(node);
            LOG.info("Fencing node {}, which {}", node.id(), stopping ? "is stopping" : "is down or has restarted");
            fencings.inc();
            decision.add(fencing(node, true, stopping));
        }
        return gone.stream().map(NodeRegistration::id).toList();
    }

    /** Returns those that have come back with another data folder. */
    private List<Integer> registerApplicants(Decision decision) {
        List<Integer> wiped = new ArrayList<>();
        for (RegisterNode request : List.copyOf(applicants.values())) {
            NodeIdentity node = request.getNode();
            Optional<NodeRegistration> previous = decision.node(node.getId());
            if (previous.isPresent() && !previous.get().fenced()) {
                continue;
            }
            NodeRegistered.Builder record = NodeRegistered.newBuilder().setNode(node);
            previous.ifPresent(last -> {
                if (!last.directoryId().equals(MetadataRecords.uuid(node.getDirectoryId()))) {
                    LOG.warn(
                            "Node {} has a new data folder, so its replicas cannot lead until they are copied again",
                            last.id());
                    wiped.add(last.id());
                } else if (request.hasCleanStopEpoch() && request.getCleanStopEpoch() == last.epoch()) {
                    record.setCleanSinceEpoch(last.cleanSinceEpoch());
                }
            });
            decision.add(MetadataRecord.newBuilder().setNodeRegistered(record).build());
            applicants.remove(node.getId());
        }
        return wiped;
    }

    private void unfenceTheLiving(Decision decision) {
        for (NodeRegistration node : decision.committed().nodes().values()) {
            if (node.fenced() && sessions.standing(node) == Sessions.Standing.ALIVE) {
                LOG.info("Node {} is up, with node epoch {}", node.id(), node.epoch());
                decision.add(fencing(node, false, false));
            }
        }
    }

    /** The compare-and-set. A late request from a dead process fails it, as does a repeat of one that succeeded. */
    private static boolean follows(RegisterNode request, Optional<NodeRegistration> previous) {
        return previous.map(node -> request.hasPreviousEpoch() && request.getPreviousEpoch() == node.epoch())
                .orElse(!request.hasPreviousEpoch());
    }

    private static boolean isWellFormed(NodeIdentity node) {
        try {
            Address.parse(node.getClientAddress());
            Address.parse(node.getPeerAddress());
            if (!node.getKafkaAddress().isEmpty()) {
                Address.parse(node.getKafkaAddress());
            }
            return node.getId() >= 0;
        } catch (IllegalArgumentException malformed) {
            LOG.warn("Node {} cannot register: {}", node.getId(), malformed.getMessage());
            return false;
        }
    }

    private static MetadataRecord fencing(NodeRegistration node, boolean fenced, boolean stopping) {
        return MetadataRecord.newBuilder()
                .setNodeFencing(NodeFencing.newBuilder()
                        .setNodeId(node.id())
                        .setFenced(fenced)
                        .setStopping(stopping))
                .build();
    }
}
