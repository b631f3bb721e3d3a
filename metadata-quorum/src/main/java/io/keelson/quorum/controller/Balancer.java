package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.TopicRules.refuse;

import io.keelson.model.Limits;
import io.keelson.model.PartitionId;
import io.keelson.model.RefusedException;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.BalanceRequest;
import io.keelson.proto.v1.BalanceResponse;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.PlannedMove;
import io.keelson.proto.v1.ReplicaMove;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.NodeRegistration;
import io.keelson.quorum.image.Topic;
import io.keelson.settings.ClusterSettings;
import io.keelson.settings.Settings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.LongSupplier;
import java.util.function.Predicate;

/** Decides when to make a {@link BalancePlan}, and begins its moves. It also places a change of replication factor. */
final class Balancer {
    private static final int MAX_LISTED_MOVES = 1000;

    private final Settings nodeSettings;
    private final Sessions sessions;
    private final Moves moves;
    private final ReplicationFactors factors;
    private final LongSupplier clockMillis;
    private final Loads loads;
    private final Map<Integer, Long> downSinceMillis = new HashMap<>();

    private long dueMillis;
    private boolean hasMore;

    Balancer(
            MetadataImage image,
            Settings nodeSettings,
            Sessions sessions,
            Moves moves,
            Loads loads,
            LongSupplier clockMillis) {
        this.loads = loads;
        this.nodeSettings = nodeSettings;
        this.sessions = sessions;
        this.moves = moves;
        this.factors = new ReplicationFactors(nodeSettings);
        this.clockMillis = clockMillis;
        this.dueMillis = clockMillis.getAsLong() + settingsIn(image).get(ClusterSettings.BALANCE_INTERVAL_MS);
        this.hasMore = true;
    }

    /** The operator has changed something, and should not have to wait for the next look. */
    void hurry() {
        dueMillis = 0;
    }

    void decide(Decision decision, boolean hasAMoveEnded) {
        long nowMillis = clockMillis.getAsLong();
        MetadataImage image = decision.committed();
        downSinceMillis
                .keySet()
                .removeIf(id -> image.node(id).filter(NodeRegistration::fenced).isEmpty());
        image.nodes().values().stream()
                .filter(NodeRegistration::fenced)
                .forEach(node -> downSinceMillis.putIfAbsent(node.id(), nowMillis));
        if (hasMore && hasAMoveEnded) {
            dueMillis = Math.min(dueMillis, nowMillis + Controller.TICK_MILLIS);
        }
        if (nowMillis >= dueMillis && unreported(image).isEmpty()) {
            Settings settings = settingsIn(image);
            dueMillis = nowMillis + settings.get(ClusterSettings.BALANCE_INTERVAL_MS);
            hasMore = plan(decision, settings.get(ClusterSettings.BALANCE_ENABLE), false)
                                    .getMovesCount()
                            > 0
                    || copying(image) > 0;
        }
    }

    /** @throws RefusedException before it has added any record */
    BalanceResponse request(Decision decision, BalanceRequest request) {
        requireReports(decision.committed());
        return plan(decision, true, request.getDryRun());
    }

    /** @throws RefusedException before it has added any record */
    ChangeResponse changeFactor(Decision decision, TopicId id, AlterTopicRequest request) {
        TopicRules.validate(request);
        MetadataImage image = decision.outcome();
        Topic topic = TopicRules.existing(image, id, request.getName());
        int factor = request.getReplicationFactor();
        factors.requireNodesFor(image, factor);
        requireReports(image);
        Layout layout = new Layout(image, loads, sessions::isServing);
        SortedMap<Integer, List<Integer>> targets = new TreeMap<>();
        for (Layout.Part part : layout.parts()) {
            if (part.id.topic().equals(id)) {
                if (!layout.resize(part, factor)) {
                    throw refuse(
                            ErrorCode.INVALID_REPLICATION_FACTOR,
                            "%s cannot have %d replicas: too few nodes are up, undrained and have room for it. Bring"
                                    + " nodes back, or add some.",
                            image.nameOf(part.id),
                            factor);
                }
                targets.put(part.id.index(), part.nodeIds());
            }
        }
        List<String> warnings = moves.review(image, topic, targets);
        if (!request.getDryRun()) {
            targets.forEach((index, target) -> moves.begin(decision, new PartitionId(id, index), target));
        }
        return ChangeResponse.newBuilder()
                .addAllWarnings(warnings)
                .addAllWarnings(ReplicationFactors.warnings(factor))
                .build();
    }

    /** A node that is leaving is vacated whether or not balancing is on. */
    private BalanceResponse plan(Decision decision, boolean isOn, boolean isDryRun) {
        MetadataImage image = decision.outcome();
        Settings settings = settingsIn(image);
        long deadSinceMillis = clockMillis.getAsLong() - settings.get(ClusterSettings.BALANCE_REBUILD_AFTER_MS);
        Predicate<NodeRegistration> isDoomed = node -> node.isLeaving()
                || (isOn
                        && node.fenced()
                        && downSinceMillis.getOrDefault(node.id(), Long.MAX_VALUE) <= deadSinceMillis);
        int room = Limits.MAX_MOVES
                - 1
                - image.partitionsWhere(state -> state.move().isPresent()).size();
        BalancePlan plan = new BalancePlan(
                new Layout(image, loads, sessions::isServing),
                isDryRun
                        ? MAX_LISTED_MOVES
                        : Math.min(room, settings.get(ClusterSettings.BALANCE_MAX_MOVES) - copying(image)));
        plan.vacate(isDoomed);

        BalanceResponse.Builder response = BalanceResponse.newBuilder();
        List<Integer> awaited = image.nodes().values().stream()
                .filter(node ->
                        node.isStorage() && !isDoomed.test(node) && !(node.isActive() && sessions.isServing(node)))
                .map(NodeRegistration::id)
                .toList();
        if (!awaited.isEmpty()) {
            response.addObstacles("Nothing is evened out while nodes " + awaited + " are down or drained.");
        } else if (isOn) {
            plan.evenOut();
        }
        if (!plan.stranded().isEmpty()) {
            response.addObstacles("These cannot leave a node that is dead or leaving, for they have no leader or no"
                    + " other node has room: " + StopRisks.names(image, plan.stranded())
                    + ". Bring nodes back, or add some.");
        }
        plan.moves().forEach((part, cause) -> {
            if (response.getMovesCount() < MAX_LISTED_MOVES) {
                response.addMoves(describe(image, part).setCause(cause));
            } else {
                response.setHasMore(true);
            }
            if (!isDryRun) {
                moves.begin(decision, part.id, part.nodeIds());
            }
        });
        return response.setHasMore(response.getHasMore() || plan.isCutShort()).build();
    }

    private static PlannedMove.Builder describe(MetadataImage image, Layout.Part part) {
        return PlannedMove.newBuilder()
                .setTopic(image.topic(part.id.topic()).orElseThrow().name())
                .setPartition(part.id.index())
                .setMove(
                        ReplicaMove.newBuilder().addAllFrom(part.state.target()).addAllTo(part.nodeIds()))
                .setSizeBytes(part.sizeBytes);
    }

    /** Moves that wait for a node which is down take no share of the budget, and nor do those begun by hand. */
    private static int copying(MetadataImage image) {
        return image.partitionsWhere(state -> state.move().isPresent()
                        && state.hasLeader()
                        && (!state.pinned() || state.home().stream().anyMatch(id -> isOut(image, id)))
                        && state.target().stream()
                                .noneMatch(id -> image.node(id).orElseThrow().fenced()))
                .size();
    }

    private static boolean isOut(MetadataImage image, int nodeId) {
        return image.node(nodeId)
                .filter(node -> node.fenced() || node.isLeaving())
                .isPresent();
    }

    private void requireReports(MetadataImage image) {
        List<Integer> unreported = unreported(image);
        if (!unreported.isEmpty()) {
            throw refuse(
                    ErrorCode.UNAVAILABLE,
                    "Nodes %s have yet to report their disk use. Try again shortly.",
                    unreported);
        }
    }

    private List<Integer> unreported(MetadataImage image) {
        return image.nodes().values().stream()
                .filter(sessions::isServing)
                .map(NodeRegistration::id)
                .filter(id -> !loads.hasReported(id))
                .toList();
    }

    private Settings settingsIn(MetadataImage image) {
        return ClusterSettings.effective(image.cluster().settings(), nodeSettings);
    }
}
