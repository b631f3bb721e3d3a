package io.keelson.quorum.controller;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import io.keelson.model.Limits;
import io.keelson.model.PartitionId;
import io.keelson.model.UserText;
import io.keelson.proto.peer.v1.PartitionRequest;
import io.keelson.proto.peer.v1.PartitionRequestBatch;
import io.keelson.proto.peer.v1.ProposeIsr;
import io.keelson.proto.peer.v1.ReplicaIncarnation;
import io.keelson.proto.peer.v1.Resign;
import io.keelson.quorum.image.Candidate;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.NodeRegistration;
import io.keelson.quorum.image.PartitionState;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides what replicas ask about their partitions. Nothing is answered: a request that is stale is dropped, and its
 * sender learns from the metadata log. Only the latest of each kind from each replica waits, which bounds the queue.
 */
final class ReplicaRequests {
    private static final Logger LOG = LoggerFactory.getLogger(ReplicaRequests.class);

    private record Key(int nodeId, PartitionId partition, int kind) {}

    private record Waiting(long nodeEpoch, PartitionRequest request) {}

    private final Elections elections;
    private final LogReports reports;
    private final Counter isrChanges;
    private final Map<Key, Waiting> waiting = new LinkedHashMap<>();

    ReplicaRequests(Elections elections, LogReports reports, MetricRegistry metrics) {
        this.elections = elections;
        this.reports = reports;
        this.isrChanges = metrics.counter("controller.isr.changes");
    }

    void add(MetadataImage image, int nodeId, PartitionRequestBatch requests) {
        if (image.node(nodeId)
                .filter(node -> node.epoch() == requests.getNodeEpoch())
                .isEmpty()) {
            return;
        }
        for (PartitionRequest request : requests.getRequestsList()) {
            PartitionId id = PartitionId.from(request.getPartition());
            if (image.partition(id)
                    .filter(state -> state.replicas().contains(nodeId))
                    .isPresent()) {
                waiting.put(
                        new Key(nodeId, id, request.getKindCase().getNumber()),
                        new Waiting(requests.getNodeEpoch(), request));
            }
        }
    }

    void decide(Decision decision) {
        waiting.forEach((key, each) -> {
            Optional<NodeRegistration> sender =
                    decision.node(key.nodeId()).filter(node -> node.epoch() == each.nodeEpoch());
            Optional<PartitionState> state = decision.partition(key.partition());
            if (sender.isPresent() && state.isPresent()) {
                decide(decision, sender.get(), each.request(), state.get());
            }
        });
        waiting.clear();
    }

    private void decide(Decision decision, NodeRegistration sender, PartitionRequest request, PartitionState state) {
        PartitionChange change = new PartitionChange(PartitionId.from(request.getPartition()), state);
        boolean isCurrent = request.getLeaderEpoch() == state.leaderEpoch();
        boolean leads = isCurrent && state.isLedBy(sender.id(), sender.epoch());
        switch (request.getKindCase()) {
            case PROPOSE_ISR -> {
                if (leads && request.getPartitionEpoch() == state.partitionEpoch()) {
                    changeIsr(decision, change, sender.id(), request.getProposeIsr());
                }
            }
            case RESIGN -> {
                if (leads) {
                    resign(decision, change, sender.id(), request.getResign());
                }
            }
            case REPORT_DAMAGE -> {
                boolean isElectable = state.candidate(sender.id())
                        .filter(each -> !each.lost())
                        .isPresent();
                if (isCurrent || (isElectable && request.getLeaderEpoch() < state.leaderEpoch())) {
                    LOG.warn("Node {} reports damage to its copy of {}", sender.id(), nameOf(decision, change));
                    change.lose(
                            sender.id(),
                            UserText.shorten(request.getReportDamage().getDescription(), Limits.MAX_DAMAGE_CHARS));
                    change.raiseLeaderEpoch();
                    elections.fillVacancy(decision, change);
                }
            }
            case REPORT_LOG -> {
                if (isCurrent && !state.hasLeader()) {
                    reports.add(change.id(), state.leaderEpoch(), sender, request.getReportLog());
                    elections.fillVacancy(decision, change);
                }
            }
            case KIND_NOT_SET -> {
                // From a newer release, which repeats it until a controller that knows the kind takes over.
            }
        }
        decision.add(change);
    }

    private void changeIsr(Decision decision, PartitionChange change, int leader, ProposeIsr proposal) {
        change.isr().stream()
                .map(Candidate::nodeId)
                .filter(member -> member != leader)
                .forEach(change::leave);
        for (ReplicaIncarnation member : proposal.getIsrList()) {
            decision.node(member.getNodeId())
                    .filter(node -> change.replicas().contains(node.id()))
                    .filter(node -> !node.fenced() && node.epoch() == member.getNodeEpoch())
                    .ifPresent(node -> change.join(Candidate.of(node)));
        }
        change.raisePartitionEpoch();
        isrChanges.inc();
    }

    private void resign(Decision decision, PartitionChange change, int leader, Resign request) {
        elections.replace(decision, change, leader);
        if (change.result().isPresent()) {
            LOG.info(
                    "Node {} gives up leading {}: {}",
                    leader,
                    nameOf(decision, change),
                    UserText.quote(request.getReason()));
        }
    }

    private static String nameOf(Decision decision, PartitionChange change) {
        return decision.committed().nameOf(change.id());
    }
}
