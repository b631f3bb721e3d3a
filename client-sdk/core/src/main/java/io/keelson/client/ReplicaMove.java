package io.keelson.client;

import java.util.List;

/** A partition's way from one list of replicas to another. In each, the first node is the preferred leader. */
public record ReplicaMove(TopicPartition topicPartition, List<Integer> from, List<Integer> to) {
    public ReplicaMove {
        from = List.copyOf(from);
        to = List.copyOf(to);
    }
}
