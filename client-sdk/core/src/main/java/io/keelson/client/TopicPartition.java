package io.keelson.client;

import static java.util.Objects.requireNonNull;

import java.io.Serializable;

/** One partition of a topic. Partitions are numbered from 0. */
public record TopicPartition(String topic, int partition) implements Comparable<TopicPartition>, Serializable {
    public TopicPartition {
        requireNonNull(topic, "topic");
        if (partition < 0) {
            throw new IllegalArgumentException(
                    "Partitions are numbered from 0, so there is no partition " + partition + ".");
        }
    }

    @Override
    public int compareTo(TopicPartition other) {
        int byTopic = topic.compareTo(other.topic);
        return byTopic != 0 ? byTopic : Integer.compare(partition, other.partition);
    }

    @Override
    public String toString() {
        return topic + "-" + partition;
    }
}
