package io.keelson.simulation.random;

import io.keelson.batch.BatchBuilder;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.chaos.history.Content;
import io.keelson.chaos.history.Values;
import io.keelson.chaos.history.Writes;
import io.keelson.simulation.SimulatedCluster;
import io.keelson.simulation.SimulatedPartition;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/**
 * A producer that writes one batch to each partition before the faults, and repeats it after them. By then clean-up has
 * often removed the batch, and a leader that has forgotten the producer with it writes a duplicate.
 */
final class Sleeper {
    private static final long PRODUCER_ID = 1L << 40;

    private record Sent(SimulatedPartition partition, RecordBatch batch, long offset) {}

    private final SimulatedCluster cluster;
    private final List<Sent> sent = new ArrayList<>();

    Sleeper(SimulatedCluster cluster) {
        this.cluster = cluster;
    }

    /** Requires a cluster with no fault. */
    void write() {
        Writes writes = cluster.history().writes();
        Content content = new Content(0, Values.MIN_BYTES);
        for (SimulatedPartition partition : cluster.partitionsOf(Clients.TOPIC)) {
            long nowMillis = cluster.timeline().wallClockMillis();
            int write = writes.send("sleeper", partition.name(), content, nowMillis);
            RecordBatch batch = new BatchBuilder(0)
                    .add(nowMillis, content.keyBytes(), content.valueOf(write), content.headersOf(write))
                    .build(Compression.NONE, PRODUCER_ID, (short) 0, 0);
            long offset = partition.produceAndAwaitAck(batch);
            writes.committed(write, OptionalLong.of(offset));
            sent.add(new Sent(partition, batch, offset));
        }
    }

    void repeat() {
        for (Sent first : sent) {
            long offset = first.partition.produceAndAwaitAck(first.batch);
            if (offset != first.offset) {
                throw new AssertionError("%s has forgotten a producer: its batch of offset %d is written again at %d"
                        .formatted(first.partition, first.offset, offset));
            }
        }
    }
}
