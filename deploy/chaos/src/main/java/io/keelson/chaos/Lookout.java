package io.keelson.chaos;

import io.keelson.chaos.bank.BankTopics;
import io.keelson.chaos.cluster.LocalCluster;
import io.keelson.chaos.cluster.NodeProcess;
import io.keelson.client.Admin;
import io.keelson.client.ClusterDescription;
import io.keelson.client.KeelsonException;
import io.keelson.client.NodeDescription;
import io.keelson.client.PartitionDescription;
import io.keelson.client.TopicDescription;
import io.keelson.model.InternalTopic;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Watches the cluster as an operator would. It remembers the last answer, for when none is to be had. */
final class Lookout implements AutoCloseable {
    private static final Duration TIMEOUT = Duration.ofSeconds(2);

    private final LocalCluster cluster;
    private final Admin admin;
    private final List<String> topicNames = new ArrayList<>(Topics.names());
    private List<PartitionDescription> partitions = List.of();
    private int controllerId = 1;

    Lookout(LocalCluster cluster) {
        this.cluster = cluster;
        this.admin = Admin.builder(cluster.bootstrap())
                .setAll(cluster.clientSettings())
                .apiTimeout(TIMEOUT)
                .onTrouble(trouble -> {})
                .build();
    }

    /** Creates the topics if every node is up, and returns what is still amiss. */
    List<String> setUp() {
        try {
            List<String> problems = problemsOf(admin.describeCluster());
            if (!problems.isEmpty()) {
                return problems;
            }
            Collection<String> existing = admin.listTopics();
            Stream.concat(Topics.ALL.stream(), BankTopics.ALL.stream())
                    .filter(topic -> !existing.contains(topic.name()))
                    .forEach(admin::createTopic);
            return look();
        } catch (KeelsonException failure) {
            return List.of(String.valueOf(failure.getMessage()));
        }
    }

    /**
     * Asks anew, and returns what is amiss: nothing, if all nodes are up, all voters vote and all replicas are in sync.
     */
    List<String> look() {
        try {
            List<TopicDescription> topics = admin.describeTopics(topicNames);
            partitions = topics.stream()
                    .flatMap(topic -> topic.partitions().stream())
                    .toList();
            List<String> problems = problemsOf(admin.describeCluster());
            if (topics.stream().anyMatch(TopicDescription::mayBeStale)) {
                problems.add("no quorum confirms the topics' state");
            }
            for (PartitionDescription partition : partitions) {
                if (partition.leader().isEmpty()) {
                    problems.add(partition.topicPartition() + " has no leader");
                } else if (!partition.isFullyInSync()) {
                    problems.add("%s has only %s in sync".formatted(partition.topicPartition(), partition.isr()));
                }
            }
            return problems;
        } catch (KeelsonException failure) {
            return List.of(String.valueOf(failure.getMessage()));
        }
    }

    /** From now on the cluster is whole only with the bank's topics, and those that its coordinators create. */
    void watchBank() {
        BankTopics.ALL.forEach(topic -> topicNames.add(topic.name()));
        Stream.of(InternalTopic.values()).forEach(topic -> topicNames.add(topic.topicName()));
    }

    /** Those of the writers. */
    List<PartitionDescription> partitions() {
        return partitionsOf(Topics.names()::contains);
    }

    List<PartitionDescription> coordinatorPartitions() {
        return partitionsOf(topic -> InternalTopic.named(topic).isPresent());
    }

    List<PartitionDescription> partitionsOf(Predicate<String> topics) {
        return partitions.stream()
                .filter(partition -> topics.test(partition.topicPartition().topic()))
                .toList();
    }

    int controllerId() {
        return controllerId;
    }

    @Override
    public void close() {
        admin.close();
    }

    private List<String> problemsOf(ClusterDescription description) {
        List<String> problems = new ArrayList<>();
        description.controller().ifPresentOrElse(id -> controllerId = id, () -> problems.add("there is no controller"));
        for (NodeProcess process : cluster.nodes()) {
            Optional<NodeDescription> node = description.nodes().stream()
                    .filter(any -> any.id() == process.id())
                    .findFirst();
            if (!node.map(NodeDescription::isUp).orElse(false)) {
                problems.add("node " + process.id() + " is down");
            } else if (process.id() <= cluster.voterCount()
                    && !node.orElseThrow().isVoter()) {
                problems.add("node " + process.id() + " has no vote");
            }
        }
        return problems;
    }
}
