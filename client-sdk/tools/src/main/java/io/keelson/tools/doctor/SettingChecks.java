package io.keelson.tools.doctor;

import io.keelson.client.NodeDescription;
import io.keelson.client.PartitionDescription;
import io.keelson.client.TopicDescription;
import io.keelson.settings.TopicSettings;
import io.keelson.tools.doctor.Finding.Kind;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Finds the topics whose settings give up what Keelson promises. */
final class SettingChecks {
    private static final int SAFE_FACTOR = 3;

    private SettingChecks() {}

    static List<Finding> of(Chart chart) {
        long storageNodes = chart.cluster().nodes().stream()
                .filter(NodeDescription::isStorage)
                .count();
        return chart.topics().stream()
                .flatMap(topic -> Stream.concat(ofCopies(topic, storageNodes).stream(), ofElections(topic).stream()))
                .toList();
    }

    private static Optional<Finding> ofCopies(TopicDescription topic, long storageNodes) {
        int factor = topic.partitions().stream()
                .mapToInt(partition -> partition.replicas().size())
                .min()
                .orElseThrow();
        int minimum = topic.partitions().stream()
                .mapToInt(PartitionDescription::minInSync)
                .min()
                .orElseThrow();
        String name = topic.name();
        if (factor == 1 && storageNodes > 1) {
            return Optional.of(unsafe(
                            "is lost with one disk.", name, "Its replication factor is 1.", "Give it more replicas:")
                    .run("topic alter --replication-factor %s -- %s", Math.min(SAFE_FACTOR, storageNodes), name));
        }
        if (factor > 1 && minimum == 1) {
            return Optional.of(unsafe(
                            "can acknowledge a write that only one disk holds.",
                            name,
                            "Its min.insync.replicas is 1.",
                            "Raise that:")
                    .run("topic alter --config min.insync.replicas=2 -- %s", name));
        }
        if (factor > 1 && minimum == factor && storageNodes >= SAFE_FACTOR) {
            Finding finding = unsafe(
                    "refuses writes whenever one of its nodes stops.",
                    name,
                    "Its min.insync.replicas is %d, which is all of its replicas.".formatted(minimum),
                    "Give it one to spare:");
            return Optional.of(
                    factor < SAFE_FACTOR
                            ? finding.run("topic alter --replication-factor %s -- %s", SAFE_FACTOR, name)
                            : finding.run("topic alter --config min.insync.replicas=%s -- %s", factor - 1, name));
        }
        return Optional.empty();
    }

    private static Optional<Finding> ofElections(TopicDescription topic) {
        String setting = TopicSettings.UNCLEAN_LEADER_ELECTION_ENABLE.name();
        return topic.settings().stream()
                .filter(each -> each.name().equals(setting) && Boolean.parseBoolean(each.value()))
                .findAny()
                .map(on -> unsafe(
                                "can lose acknowledged records in a failover.",
                                topic.name(),
                                "It has %s=true.".formatted(setting),
                                "Switch that off:")
                        .run("topic alter --config %s=false -- %s", setting, topic.name()));
    }

    private static Finding unsafe(String risk, String topic, String why, String remedy) {
        return Finding.of(Kind.UNSAFE_TOPIC, "Topic " + topic + " " + risk, why, remedy);
    }
}
