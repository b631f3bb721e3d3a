package io.keelson.chaos.workload;

import static io.keelson.model.Invariant.check;

import io.keelson.chaos.history.Values;
import io.keelson.client.TopicPartition;
import java.util.List;

/** What a writer sends: records at a steady rate, each to one of the partitions and of a size in the range. */
public record Load(List<TopicPartition> partitions, int recordsPerSecond, int minValueBytes, int maxValueBytes) {
    public Load {
        partitions = List.copyOf(partitions);
        check(!partitions.isEmpty() && recordsPerSecond > 0, "there is something to send", partitions);
        check(Values.MIN_BYTES <= minValueBytes && minValueBytes <= maxValueBytes, "values fit", minValueBytes);
    }
}
