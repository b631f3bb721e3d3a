package io.keelson.kafka.admin;

import io.keelson.broker.StorageCalls;
import io.keelson.kafka.protocol.Caller;
import io.keelson.kafka.protocol.Directory;
import io.keelson.model.PartitionId;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.message.DescribeLogDirsRequestData;
import org.apache.kafka.common.message.DescribeLogDirsResponseData;
import org.apache.kafka.common.message.DescribeLogDirsResponseData.DescribeLogDirsPartition;
import org.apache.kafka.common.message.DescribeLogDirsResponseData.DescribeLogDirsResult;
import org.apache.kafka.common.message.DescribeLogDirsResponseData.DescribeLogDirsTopic;

/** Lists this node's replicas, led or followed, in its one data folder. */
final class DescribeLogDirs {
    private static final int FIRST_WITH_ERROR = 3;

    private DescribeLogDirs() {}

    static void handle(Caller caller, DescribeLogDirsRequestData request, Consumer<DescribeLogDirsResponseData> reply) {
        StorageCalls storage = caller.broker().storage();
        storage.measureLogs(
                wanted(caller.directory(), request),
                answer -> answer.handle(
                        sizes -> {
                            DescribeLogDirsResult folder = new DescribeLogDirsResult()
                                    .setLogDir(storage.dataDir().toString())
                                    .setTopics(topicsOf(caller.directory(), sizes));
                            reply.accept(new DescribeLogDirsResponseData().setResults(List.of(folder)));
                        },
                        denial -> reply.accept(new DescribeLogDirsResponseData()
                                .setErrorCode(
                                        caller.version() < FIRST_WITH_ERROR
                                                ? 0
                                                : Outcome.of(denial).code()))));
    }

    private static Predicate<PartitionId> wanted(Directory directory, DescribeLogDirsRequestData request) {
        if (request.topics() == null) {
            return partition -> true;
        }
        Set<PartitionId> named = request.topics().stream()
                .flatMap(topic -> topic.partitions().stream()
                        .flatMap(index -> directory.partition(topic.topic(), index).stream()))
                .collect(Collectors.toSet());
        return named::contains;
    }

    private static List<DescribeLogDirsTopic> topicsOf(Directory directory, Map<PartitionId, Long> sizes) {
        Map<String, DescribeLogDirsTopic> topics = new TreeMap<>();
        // Kafka's lag is how far a log ends before its own high watermark, which none does here.
        sizes.forEach((partition, sizeBytes) -> directory
                .topic(partition.topic())
                .ifPresent(
                        topic -> topics.computeIfAbsent(topic.name(), name -> new DescribeLogDirsTopic().setName(name))
                                .partitions()
                                .add(new DescribeLogDirsPartition()
                                        .setPartitionIndex(partition.index())
                                        .setPartitionSize(sizeBytes))));
        return List.copyOf(topics.values());
    }
}
