package io.keelson.client;

import io.keelson.model.InternalTopic;
import java.util.List;

/**
 * A topic, with its partitions in order and its settings.
 *
 * @param id differs from that of any earlier or later topic of the same name
 * @param mayBeStale whether the node that answered had no quorum to confirm this with
 */
public record TopicDescription(
        String name,
        String id,
        List<PartitionDescription> partitions,
        List<TopicSetting> settings,
        boolean mayBeStale) {
    public TopicDescription {
        partitions = List.copyOf(partitions);
        settings = List.copyOf(settings);
    }

    /** Whether it is one of Keelson's own, which clients may read and may not write. */
    public boolean isInternal() {
        return InternalTopic.named(name).isPresent();
    }
}
