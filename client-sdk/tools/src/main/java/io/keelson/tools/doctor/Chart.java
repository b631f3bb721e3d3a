package io.keelson.tools.doctor;

import io.keelson.client.ClusterDescription;
import io.keelson.client.PartitionDescription;
import io.keelson.client.TopicDescription;
import io.keelson.client.TopicPartition;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The nodes and the topics, as the doctor found them. */
record Chart(ClusterDescription cluster, List<TopicDescription> topics) {
    boolean hasQuorum() {
        return cluster.controller().isPresent();
    }

    boolean hasCoordinators() {
        return topics.stream()
                .filter(TopicDescription::isInternal)
                .flatMap(topic -> topic.partitions().stream())
                .allMatch(this::takesWrites);
    }

    boolean isUp(int nodeId) {
        return cluster.nodes().stream().anyMatch(node -> node.id() == nodeId && node.isUp());
    }

    /** With no quorum nobody replaces a dead leader, so the metadata still names it. */
    boolean isLed(PartitionDescription partition) {
        return partition.leader().stream().anyMatch(this::isUp);
    }

    /** Nor does anybody shrink the ISR. */
    List<Integer> liveIsrOf(PartitionDescription partition) {
        return partition.isr().stream().filter(this::isUp).toList();
    }

    boolean takesWrites(PartitionDescription partition) {
        return isLed(partition) && liveIsrOf(partition).size() >= partition.minInSync();
    }

    Stream<PartitionDescription> partitions() {
        return topics.stream().flatMap(topic -> topic.partitions().stream());
    }

    List<TopicPartition> partitions(Predicate<PartitionDescription> rule) {
        return partitions()
                .filter(rule)
                .map(PartitionDescription::topicPartition)
                .toList();
    }
}
