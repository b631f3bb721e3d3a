package io.keelson.client.group;

import io.keelson.client.RebalanceListener;
import io.keelson.client.TopicPartition;
import java.util.Collections;
import java.util.Set;
import java.util.TreeSet;

/** One change in a member's partitions, for the application to hear of. */
public record Rebalance(Kind kind, Set<TopicPartition> partitions) {
    /** As the methods of {@link RebalanceListener} describe them. */
    public enum Kind {
        ASSIGNED,
        REVOKED,
        LOST
    }

    public Rebalance {
        partitions = Collections.unmodifiableSet(new TreeSet<>(partitions));
    }

    public void tell(RebalanceListener listener) {
        switch (kind) {
            case ASSIGNED -> listener.onPartitionsAssigned(partitions);
            case REVOKED -> listener.onPartitionsRevoked(partitions);
            case LOST -> listener.onPartitionsLost(partitions);
        }
    }
}
