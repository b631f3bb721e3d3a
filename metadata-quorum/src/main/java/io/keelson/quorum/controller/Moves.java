package io.keelson.quorum.controller;

import static io.keelson.quorum.controller.TopicRules.refuse;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import io.keelson.model.Limits;
import io.keelson.model.PartitionId;
import io.keelson.model.RefusedException;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.MoveReplicasRequest;
import io.keelson.proto.v1.PartitionTarget;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.Move;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.image.Topic;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Moves replicas: adds the new ones, waits for them to join the ISR, and only then drops the old. It also takes
 * leadership off nodes that are drained or leaving. All its state is in the image, so a new controller just goes on.
 */
final class Moves {
    private static final Logger LOG = LoggerFactory.getLogger(Moves.class);

    private final Elections elections;
    private final ReplicationFactors factors;
    private final Protection protection;
    private final Counter finished;

    private long surveyedOffset = -1;
    private List<PartitionId> due = List.of();

    Moves(Elections elections, ReplicationFactors factors, Protection protection, MetricRegistry metrics) {
        this.elections = elections;
        this.factors = factors;
        this.protection = protection;
        this.finished = metrics.counter("controller.moves.finished");
    }

    /** @throws RefusedException before it has added any record */
    ChangeResponse request(Decision decision, TopicId id, MoveReplicasRequest request) {
        TopicRules.validate(request);
        MetadataImage image = decision.outcome();
        Topic topic = TopicRules.existing(image, id, request.getTopic());
        SortedMap<Integer, List<Integer>> targets = new TreeMap<>();
        List<Integer> settled = new ArrayList<>();
        for (PartitionTarget each : request.getPartitionsList()) {
            PartitionState state = TopicRules.partitionOf(topic, each.getPartition());
            if (request.getUnpin()) {
                targets.put(each.getPartition(), state.target());
            } else if (each.getNodesCount() > 0) {
                each.getNodesList().stream()
                        .filter(node -> !state.replicas().contains(node))
                        .forEach(node -> Placement.host(image, node));
                targets.put(each.getPartition(), each.getNodesList());
            } else if (state.move().isPresent()) {
                targets.put(each.getPartition(), state.home());
            } else {
                settled.add(each.getPartition());
            }
        }
        List<String> warnings = new ArrayList<>(review(image, topic, targets));
        if (!settled.isEmpty()) {
            warnings.add("Partitions " + settled + " were no longer moving, and stay where they are.");
        }
        targets.forEach((index, target) -> {
            PartitionId partition = new PartitionId(id, index);
            edit(decision, partition, change -> change.setPinned(!request.getUnpin()));
            begin(decision, partition, target);
        });
        return ChangeResponse.newBuilder().addAllWarnings(warnings).build();
    }

    /**
     * Checks the moves that an administrator wants, and returns the warnings.
     *
     * @throws RefusedException for the first that cannot be made
     */
    List<String> review(MetadataImage image, Topic topic, SortedMap<Integer, List<Integer>> targets) {
        Set<String> warnings = new LinkedHashSet<>();
        int moving = image.partitionsWhere(state -> state.move().isPresent()).size();
        for (Map.Entry<Integer, List<Integer>> each : targets.entrySet()) {
            PartitionState state = topic.partitions().get(each.getKey());
            List<Integer> target = each.getValue();
            if (!fits(state, target)) {
                throw refuse(
                        ErrorCode.INVALID_PLACEMENT,
                        "%s-%d would have more than %d replicas while it moves. Move it in two steps.",
                        topic.name(),
                        each.getKey(),
                        Limits.MAX_REPLICAS);
            }
            moving += state.move().isEmpty() && !target.equals(state.replicas()) ? 1 : 0;
            int minimum = minimumAfter(topic, state, target);
            protection.requireMinimum(topic, state.minInSync(), minimum);
            if (minimum != state.minInSync()) {
                warnings.add("Once the move is over, min.insync.replicas is " + minimum + ".");
            }
            target.stream()
                    .filter(node -> !target.equals(state.home())
                            && image.node(node).orElseThrow().fenced())
                    .forEach(node -> warnings.add(
                            "Node " + node + " is down. Moves onto it, or that keep it, wait until it is back."));
        }
        if (moving > Limits.MAX_MOVES) {
            throw refuse(
                    ErrorCode.INVALID_REQUEST,
                    "At most %d partitions may move at once. Wait for some to finish; `keelson move list` shows them.",
                    Limits.MAX_MOVES);
        }
        return List.copyOf(warnings);
    }

    /** Whether the partition's record has room for the replicas of both sides. */
    static boolean fits(PartitionState state, List<Integer> target) {
        return Stream.concat(state.replicas().stream(), target.stream())
                        .distinct()
                        .count()
                <= Limits.MAX_REPLICAS;
    }

    void begin(Decision decision, PartitionId id, List<Integer> target) {
        List<Integer> before = decision.partition(id).orElseThrow().target();
        if (!before.equals(target)) {
            LOG.info("Moving {} from nodes {} to {}", decision.committed().nameOf(id), before, target);
            edit(decision, id, change -> change.moveTo(target));
            advance(decision, id);
        }
    }

    /** Takes every step that the metadata allows, and says whether a move has ended. */
    boolean decide(Decision decision) {
        MetadataImage image = decision.committed();
        if (image.offset() != surveyedOffset) {
            surveyedOffset = image.offset();
            due = image.partitionsWhere(
                    state -> mayFinish(state) || !strays(state).isEmpty() || needsRelief(image, state));
        }
        boolean anyEnded = false;
        for (PartitionId id : due) {
            anyEnded |= advance(decision, id);
            if (needsRelief(image, decision.partition(id).orElseThrow())) {
                edit(decision, id, change -> elections.handTo(decision, change, node -> isActive(image, node)));
            }
        }
        return anyEnded;
    }

    private boolean advance(Decision decision, PartitionId id) {
        PartitionState state = decision.partition(id).orElseThrow();
        PartitionChange change = new PartitionChange(id, state);
        List<Integer> target = state.target();
        boolean ends = mayFinish(state)
                && (!state.hasLeader()
                        || target.contains(state.leader())
                        || elections.handTo(decision, change, target::contains));
        if (ends) {
            change.finishMove();
            change.setMinInSync(
                    minimumAfter(decision.committed().topic(id.topic()).orElseThrow(), state, target));
            finished.inc();
        } else {
            strays(state).forEach(change::drop);
        }
        decision.add(change);
        return ends;
    }

    private int minimumAfter(Topic topic, PartitionState state, List<Integer> target) {
        return target.size() == state.home().size()
                ? state.minInSync()
                : factors.minInSync(topic.settings(), target.size());
    }

    /** A move that returns adds nothing, so it need not wait for a replica that was out of sync anyway. */
    private static boolean mayFinish(PartitionState state) {
        if (state.move().isEmpty()) {
            return false;
        }
        Move move = state.move().get();
        long inSync = move.to().stream().filter(state::isInSync).count();
        if (!move.returns()) {
            return state.hasLeader() && inSync == move.to().size();
        }
        return state.arriving().isEmpty() || (state.hasLeader() && inSync >= state.minInSync());
    }

    /** The replicas of an abandoned target, on which nothing relies. With no leader, even those may be needed. */
    private static List<Integer> strays(PartitionState state) {
        return state.arriving().stream()
                .filter(node -> state.hasLeader()
                        && !state.target().contains(node)
                        && state.candidate(node).isEmpty())
                .toList();
    }

    private static boolean needsRelief(MetadataImage image, PartitionState state) {
        return state.hasLeader()
                && !isActive(image, state.leader())
                && state.isr().stream().anyMatch(member -> isActive(image, member.nodeId()));
    }

    private static boolean isActive(MetadataImage image, int nodeId) {
        return image.node(nodeId).orElseThrow().isActive();
    }

    private static void edit(Decision decision, PartitionId id, Consumer<PartitionChange> step) {
        PartitionChange change = new PartitionChange(id, decision.partition(id).orElseThrow());
        step.accept(change);
        decision.add(change);
    }
}
