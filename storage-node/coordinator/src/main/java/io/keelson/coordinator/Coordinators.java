package io.keelson.coordinator;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.MetricRegistry;
import io.keelson.batch.RecordBatch;
import io.keelson.coordinator.journal.Clocks;
import io.keelson.coordinator.journal.CoordinatorHost;
import io.keelson.coordinator.journal.Replies;
import io.keelson.coordinator.journal.Surroundings;
import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.model.Answer;
import io.keelson.model.Authorship;
import io.keelson.model.InternalTopic;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.proto.peer.v1.Verdict;
import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.replication.Leader;
import io.keelson.replication.log.Sequencing;
import io.keelson.settings.Settings;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Answers the calls that nodes make on the partitions that one data loop leads, and keeps a coordinator running for
 * each that belongs to an internal topic. Call it on that loop.
 */
public final class Coordinators {
    private static final long TICK_MILLIS = 100;

    private record LedPartition(PartitionId id, Leader leader) implements TransactionGate.Destination {
        @Override
        public boolean isOpen(long producerId, int epoch) {
            return leader.markers().isOpen(producerId, epoch);
        }

        @Override
        public void append(RecordBatch batch, Sequencing sequencing, Consumer<Answer<Long>> done) {
            leader.append(batch, Acks.ACKS_ALL, sequencing, done);
        }
    }

    private final Surroundings around;
    private final Function<PartitionId, Answer<Leader>> leaders;
    private final Map<PartitionId, InternalTopic> hosted = new TreeMap<>();
    private final Map<PartitionId, Tenure> tenures = new TreeMap<>();
    private final TransactionGate gate;
    private Alarm timer = Alarm.NONE;

    public Coordinators(
            Loop loop,
            Settings node,
            CoordinatorHost host,
            Function<PartitionId, Answer<Leader>> leaders,
            MetricRegistry metrics) {
        this.around = new Surroundings(loop, new Clocks(loop), node, host, metrics);
        this.leaders = leaders;
        this.gate = new TransactionGate(host);
    }

    /** Appends a transactional batch, once its coordinator knows of the partition. */
    public void append(
            PartitionId partition,
            Leader leader,
            Authorship author,
            RecordBatch batch,
            Acks acks,
            Consumer<Answer<Long>> done) {
        gate.append(new LedPartition(partition, leader), author, batch, acks, done);
    }

    /** This loop has a replica of the partition, which it may come to lead. */
    public void host(InternalTopic topic, PartitionId partition) {
        if (hosted.isEmpty()) {
            timer = around.loop().repeat(TICK_MILLIS, this::tick);
        }
        hosted.put(partition, topic);
    }

    /** Answers once, perhaps from inside this call. */
    public void answer(LeaderCall call, Consumer<LeaderReply> reply) {
        PartitionId partition = PartitionId.from(call.getPartition());
        Consumer<Refusal> refuse = why -> reply.accept(Replies.refusing(Replies.unavailable(why.message())));
        leaders.apply(partition)
                .handle(
                        leader -> {
                            if (hosted.containsKey(partition)) {
                                tenureOf(partition, leader).answer(call, reply);
                            } else if (call.hasVerdict()) {
                                mark(new LedPartition(partition, leader), call.getVerdict(), reply);
                            } else {
                                refuse.accept(
                                        new Refusal(ErrorCode.NOT_LEADER, "That partition is not a coordinator's."));
                            }
                        },
                        refuse);
    }

    public void close() {
        timer.cancel();
        hosted.clear();
        List.copyOf(tenures.keySet()).forEach(this::end);
    }

    private void mark(LedPartition partition, Verdict verdict, Consumer<LeaderReply> reply) {
        if (verdict.getCoordinatorEpoch() < 0
                && !partition.isOpen(verdict.getProducerId(), verdict.getProducerEpoch())) {
            reply.accept(Replies.refusing(new Refusal(
                    ErrorCode.UNKNOWN_TRANSACTIONAL_ID,
                    "The partition has no such transaction open. See `keelson transaction list --hanging`.")));
            return;
        }
        if (verdict.getSerial() == 0 || !partition.leader().markers().hasEnded(verdict)) {
            // Otherwise it is a repeat, and the writes that wait belong to a later transaction of the same epoch.
            gate.onVerdict(partition, verdict);
        }
        partition
                .leader()
                .markers()
                .end(
                        verdict,
                        answer -> answer.handle(
                                offset -> reply.accept(Replies.DONE),
                                refusal -> reply.accept(Replies.refusing(refusal))));
    }

    private void tick() {
        around.clocks().awakeMillis();
        for (PartitionId partition : hosted.keySet()) {
            leaders.apply(partition)
                    .handle(leader -> tenureOf(partition, leader).tick(), refusal -> end(partition));
        }
    }

    private Tenure tenureOf(PartitionId partition, Leader leader) {
        Tenure tenure = tenures.get(partition);
        if (tenure == null || !tenure.leader().equals(leader)) {
            end(partition);
            tenure = new Tenure(
                    requireNonNull(hosted.get(partition)), new LeaderLedger(partition, leader, around.loop()), around);
            tenures.put(partition, tenure);
        }
        return tenure;
    }

    private void end(PartitionId partition) {
        Tenure tenure = tenures.remove(partition);
        if (tenure != null) {
            tenure.close();
        }
    }
}
