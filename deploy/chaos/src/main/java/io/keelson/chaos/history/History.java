package io.keelson.chaos.history;

import io.keelson.client.TopicPartition;
import java.util.ArrayList;
import java.util.List;

/**
 * All that the clients of one run sent and saw, and what the replicas held at its end. It belongs to one thread at a
 * time. A write costs twelve bytes, and four more for each reader and replica of its partition.
 */
public final class History {
    private final Writes writes = new Writes();
    private final Allowances allowances = new Allowances();
    private final Deletions deletions = new Deletions(writes, allowances);
    private final List<Witness> readers = new ArrayList<>();
    private final List<Witness> replicas = new ArrayList<>();
    private final Findings noticed = new Findings();

    public Writes writes() {
        return writes;
    }

    public Allowances allowances() {
        return allowances;
    }

    public Deletions deletions() {
        return deletions;
    }

    /**
     * Adds a reader of the partition, which must have reached its last acknowledged record by the time of the check.
     */
    public Witness addReader(String name, TopicPartition partition) {
        Witness reader = new Witness(name, partition, this);
        readers.add(reader);
        return reader;
    }

    /** Adds a replica, to be shown its final contents. Add one that has no files too: it has lost everything. */
    public Witness addReplica(int nodeId, TopicPartition partition) {
        Witness replica = new Witness("node " + nodeId, partition, this);
        replicas.add(replica);
        return replica;
    }

    /** Makes way for a later look at the replicas. */
    public void forgetReplicas() {
        replicas.clear();
    }

    /** Adds an anomaly that only the caller can see, such as a bound on progress that has passed. */
    public void report(Anomaly.Kind kind, String description) {
        noticed.add(kind, () -> description);
    }

    /** How many records the readers were given, counting repeats. */
    public long recordsRead() {
        return readers.stream().mapToLong(Witness::records).sum();
    }

    List<Witness> readers() {
        return readers;
    }

    List<Witness> replicas() {
        return replicas;
    }

    /** The anomalies that were seen as they happened, before any check. */
    public Findings noticed() {
        return noticed;
    }
}
