package io.keelson.broker;

import com.codahale.metrics.MetricRegistry;
import io.keelson.batch.RecordBatch;
import io.keelson.coordinator.Coordinators;
import io.keelson.log.LogStore;
import io.keelson.loop.Loop;
import io.keelson.model.Answer;
import io.keelson.model.Authorship;
import io.keelson.model.InternalTopic;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.quorum.ClusterView;
import io.keelson.quorum.image.Candidate;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.Move;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.image.Topic;
import io.keelson.replication.Assignment;
import io.keelson.replication.Leader;
import io.keelson.replication.Membership;
import io.keelson.replication.MoveThrottle;
import io.keelson.replication.Replicas;
import io.keelson.settings.Settings;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * The partitions that one data loop owns. It turns each metadata image into assignments for their replicas, and opens
 * and deletes their logs. Call it on that loop.
 *
 * <p>It acts on no image from before this run's registration, so it never acts on one older than an earlier run saw.
 */
final class Shard {
    /** What recompression may add to the writes that await their outcome. */
    private static final long MAX_GROWN_BYTES = 8 << 20;

    private final int nodeId;
    private final Loop loop;
    private final Predicate<PartitionId> owns;
    private final HostedLogs logs;
    private final IntakeQueue intake;
    private final Replicas replicas;
    private final LeaderRouter router;
    private final Coordinators coordinators;

    private MetadataImage applied = MetadataImage.EMPTY;
    private final Set<PartitionId> outdated = new HashSet<>();

    private Set<TopicId> trashed = Set.of();
    private boolean closed;

    /** What the shards of one node have in common. */
    record Shared(
            NodeConfig config,
            LogStore store,
            ControlCalls control,
            MoveThrottle throttle,
            Recovery recovery,
            MetricRegistry metrics) {}

    Shard(Shared node, NodeEnvironment.Lane lane, Predicate<PartitionId> owns, LeaderRouter router) {
        Settings settings = node.config.settings();
        this.nodeId = node.config.nodeId();
        this.loop = lane.loop();
        this.owns = owns;
        this.logs = new HostedLogs(loop, settings, node.store, node.control, node.recovery, this::replicas);
        this.intake = new IntakeQueue(loop, MAX_GROWN_BYTES);
        this.replicas = new Replicas(loop, lane.dialer(), logs, settings, node.throttle, node.metrics);
        this.router = router;
        this.coordinators = new Coordinators(loop, settings, router, replicas::leaderOf, node.metrics);
    }

    LeaderRouter router() {
        return router;
    }

    Coordinators coordinators() {
        return coordinators;
    }

    HostedLogs logs() {
        return logs;
    }

    Loop loop() {
        return loop;
    }

    Replicas replicas() {
        return replicas;
    }

    /**
     * Appends a client's bytes, if they are a batch that the topic takes and the partition is led here.
     *
     * @param onValid hears of the batch before it is appended
     */
    void produce(
            PartitionId partition,
            ByteBuffer bytes,
            Acks acks,
            Authorship author,
            Consumer<RecordBatch> onValid,
            Consumer<Answer<Written>> done) {
        Consumer<Refusal> refuse = refusal -> done.accept(Answer.refused(refusal));
        Consumer<Leader> append = leader -> {
            RecordBatch batch;
            try {
                batch = logs.intakeOf(partition).orElseThrow().take(bytes, loop);
            } catch (RefusedException invalid) {
                refuse.accept(invalid.refusal());
                return;
            }
            onValid.accept(batch);
            long growthBytes = Math.max(0, batch.sizeBytes() - bytes.remaining());
            intake.addGrowth(growthBytes);
            Consumer<Answer<Long>> appended = answer -> {
                intake.addGrowth(-growthBytes);
                answer.handle(offset -> done.accept(Answer.of(Written.of(batch, offset, leader))), refuse);
            };
            if (batch.isTransactional()) {
                coordinators.append(partition, leader, author, batch, acks, appended);
            } else {
                leader.append(batch, acks, appended);
            }
        };
        intake.submit(
                partition,
                logs.intakeOf(partition).map(rules -> rules.costOf(bytes)).orElse(IntakeQueue.Cost.PLAIN),
                () -> leaderForClients(partition).handle(append, refuse));
    }

    /** A partition in the trash is still replicated and still takes markers, but clients find no leader for it. */
    Answer<Leader> leaderForClients(PartitionId partition) {
        return trashed.contains(partition.topic())
                ? Answer.refused(new Refusal(ErrorCode.NOT_LEADER, "The topic has been deleted. Look it up again."))
                : replicas.leaderOf(partition);
    }

    void onView(ClusterView view) {
        if (closed || view.nodeEpoch().isEmpty()) {
            return;
        }
        replicas.renewLease(view.leaseUntilMillis());
        MetadataImage image = view.image();
        if (image.offset() == applied.offset()) {
            return;
        }
        if (applied.offset() == 0) {
            logs.sweep(image, nodeId, owns);
        }
        for (Topic topic : applied.topicsById().values()) {
            if (!image.topic(topic.id()).equals(Optional.of(topic))) {
                hostedPartitionsOf(topic).stream()
                        .filter(id -> image.partition(id)
                                .filter(state -> state.replicas().contains(nodeId))
                                .isEmpty())
                        .forEach(id -> {
                            outdated.remove(id);
                            logs.delete(id);
                        });
            }
        }
        trashed = image.trashIds();
        long nodeEpoch = view.nodeEpoch().getAsLong();
        Map<PartitionId, Assignment> changed = new LinkedHashMap<>();
        for (Topic topic : image.topicsById().values()) {
            if (!applied.topic(topic.id()).equals(Optional.of(topic))) {
                host(topic, nodeEpoch, changed);
            }
        }
        replicas.update(membershipOf(view), changed);
        if (applied.offset() == 0) {
            logs.onFirstImage();
        }
        router.onImage(image);
        applied = image;
    }

    void close() {
        closed = true;
        coordinators.close();
        logs.forgetAll();
        replicas.close();
    }

    private void host(Topic topic, long nodeEpoch, Map<PartitionId, Assignment> changed) {
        List<PartitionId> hosted = hostedPartitionsOf(topic);
        hosted.stream()
                .filter(id -> startsAfresh(id, topic.partitions().get(id.index())))
                .forEach(id -> logs.hostAfresh(topic, id));
        logs.host(topic, hosted);
        InternalTopic.named(topic.name()).ifPresent(internal -> hosted.forEach(id -> coordinators.host(internal, id)));
        for (PartitionId id : hosted) {
            PartitionState state = topic.partitions().get(id.index());
            if (!applied.partition(id).equals(Optional.of(state))) {
                changed.put(
                        id,
                        new Assignment(
                                topic.name() + "-" + id.index(),
                                state.hasLeader() ? state.leader() : Assignment.NO_LEADER,
                                state.leaderEpoch(),
                                state.partitionEpoch(),
                                state.minInSync(),
                                state.replicas(),
                                state.arriving(),
                                state.isr().stream().map(Candidate::nodeId).toList(),
                                standingIn(state, nodeEpoch)));
            }
        }
    }

    /**
     * An arriving replica trusts only what this run has copied in the move's present epoch, unless the controller
     * already counts on it. Anything older may hold keys whose tombstones have since been removed. While there is no
     * leader to copy from, it keeps even that, which may be all that is left.
     */
    private boolean startsAfresh(PartitionId id, PartitionState state) {
        Optional<Integer> copiedIn = applied.partition(id)
                .filter(before -> before.arriving().contains(nodeId))
                .flatMap(PartitionState::move)
                .map(Move::epoch);
        boolean isOutdated =
                (outdated.remove(id) || !copiedIn.equals(state.move().map(Move::epoch)))
                        && state.arriving().contains(nodeId)
                        && state.candidate(nodeId).isEmpty();
        if (isOutdated && !state.hasLeader()) {
            outdated.add(id);
        }
        return isOutdated && state.hasLeader();
    }

    private List<PartitionId> hostedPartitionsOf(Topic topic) {
        return IntStream.range(0, topic.partitions().size())
                .filter(index -> topic.partitions().get(index).replicas().contains(nodeId))
                .mapToObj(index -> new PartitionId(topic.id(), index))
                .filter(owns)
                .toList();
    }

    private Assignment.Standing standingIn(PartitionState state, long nodeEpoch) {
        if (state.isLedBy(nodeId, nodeEpoch)) {
            return Assignment.Standing.LEADER;
        }
        if (state.isInSync(nodeId)) {
            return Assignment.Standing.IN_SYNC;
        }
        boolean eligible =
                state.candidate(nodeId).filter(candidate -> !candidate.lost()).isPresent();
        return eligible ? Assignment.Standing.ELIGIBLE : Assignment.Standing.OUT_OF_SYNC;
    }

    private Membership membershipOf(ClusterView view) {
        boolean stores = view.image().node(nodeId).orElseThrow().isStorage();
        List<Membership.Peer> peers = view.image().nodes().values().stream()
                .filter(node -> stores && node.id() != nodeId && node.isStorage() && !node.fenced())
                .map(node -> new Membership.Peer(node.id(), node.epoch(), node.peerAddress()))
                .toList();
        return new Membership(view.clusterId(), nodeId, view.nodeEpoch().getAsLong(), peers);
    }
}
