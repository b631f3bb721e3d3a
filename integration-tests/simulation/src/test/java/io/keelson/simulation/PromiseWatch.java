package io.keelson.simulation;

import io.keelson.batch.RecordBatch;
import io.keelson.model.PartitionId;
import io.keelson.proto.v1.Acks;
import io.keelson.proto.v1.ProduceBatch;
import io.keelson.proto.v1.ProduceRequest;
import io.keelson.proto.v1.ProduceResponse;
import io.keelson.proto.v1.ProduceResult;
import io.keelson.quorum.image.PartitionState;
import io.keelson.quorum.image.Topic;
import io.keelson.simulation.world.Host;
import io.keelson.simulation.world.Network;
import io.keelson.wire.Route;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.IntFunction;

/**
 * Checks the promise itself, at the moment that a leader sends an acknowledgement: the batch is past the page cache,
 * under a synced name, on every replica that could be elected, and there are at least the minimum of those.
 */
final class PromiseWatch implements Network.Tap {

    private final IntFunction<Machine> machines;
    private final ImageWatch metadata;
    private final Set<Integer> damaged = new HashSet<>();
    private long acknowledgements;

    PromiseWatch(IntFunction<Machine> machines, ImageWatch metadata) {
        this.machines = machines;
        this.metadata = metadata;
    }

    /** That machine's disk is being damaged on purpose, so nothing is expected of it. */
    void excuse(Machine machine) {
        damaged.add(machine.id());
    }

    long acknowledgements() {
        return acknowledgements;
    }

    @Override
    public BiConsumer<Host, Object> onLink(Route<?, ?> route, Host dialler, Host acceptor) {
        Map<Long, ProduceBatch> awaited = new HashMap<>();
        return (sender, message) -> {
            if (message instanceof ProduceRequest request && request.getAcks() == Acks.ACKS_ALL) {
                request.getBatchesList().forEach(batch -> awaited.put(batch.getTag(), batch));
            } else if (message instanceof ProduceResponse response) {
                for (ProduceResult result : response.getResultsList()) {
                    ProduceBatch batch = awaited.remove(result.getTag());
                    if (batch != null && result.hasBaseOffset()) {
                        verify(batch, result.getBaseOffset());
                    }
                }
            }
        };
    }

    private void verify(ProduceBatch sent, long baseOffset) {
        acknowledgements++;
        PartitionId id = PartitionId.from(sent.getPartition());
        Topic topic = metadata.latest().topic(id.topic()).orElse(null);
        if (topic == null) {
            return;
        }
        PartitionState state = topic.partitions().get(id.index());
        RecordBatch expected = RecordBatch.at(sent.getBatch().asReadOnlyByteBuffer(), 0);
        List<Integer> holders = state.replicas().stream()
                .filter(nodeId -> damaged.contains(nodeId)
                        || new ReplicaFiles(machines.apply(nodeId), topic, id.index())
                                .durablyHolds(baseOffset, expected))
                .toList();
        boolean candidatesHoldIt = state.replicas().stream()
                .allMatch(nodeId ->
                        holders.contains(nodeId) || state.candidate(nodeId).isEmpty());
        if (!candidatesHoldIt || holders.size() < metadata.lowestMinimumOf(id)) {
            throw new AssertionError("Offset %d of %s-%d is acknowledged, and is durable only on nodes %s: %s"
                    .formatted(baseOffset, topic.name(), id.index(), holders, state));
        }
    }
}
