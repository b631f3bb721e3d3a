package io.keelson.cli;

import io.keelson.client.PartitionDescription;
import io.keelson.tools.CommandFailedException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The option that narrows a command from a topic to one of its partitions. */
final class PartitionChoice {
    @Option(
            names = "--partition",
            paramLabel = "N",
            converter = Within.Partition.class,
            description = "Only this partition.")
    private @Nullable Integer partition;

    boolean isWholeTopic() {
        return partition == null;
    }

    List<PartitionDescription> among(List<PartitionDescription> all) {
        if (partition == null) {
            return all;
        }
        if (partition >= all.size()) {
            throw new CommandFailedException("Topic %s has no partition %d. Give one from 0 to %d."
                    .formatted(all.get(0).topicPartition().topic(), partition, all.size() - 1));
        }
        return List.of(all.get(partition));
    }
}
