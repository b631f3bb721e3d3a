package io.keelson.model;

import io.keelson.proto.v1.PartitionRef;

/** One partition of one topic. */
public record PartitionId(TopicId topic, int index) implements Comparable<PartitionId> {
    public static PartitionId from(PartitionRef ref) {
        return new PartitionId(TopicId.from(ref.getTopicId()), ref.getPartition());
    }

    public PartitionRef toProto() {
        return PartitionRef.newBuilder()
                .setTopicId(topic.toProto())
                .setPartition(index)
                .build();
    }

    @Override
    public int compareTo(PartitionId other) {
        int byTopic = topic.compareTo(other.topic);
        return byTopic != 0 ? byTopic : Integer.compare(index, other.index);
    }

    @Override
    public String toString() {
        return topic + "-" + index;
    }
}
