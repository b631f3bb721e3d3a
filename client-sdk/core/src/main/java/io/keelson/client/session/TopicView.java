package io.keelson.client.session;

import io.keelson.client.PartitionDescription;
import io.keelson.client.ReplicaMove;
import io.keelson.client.TopicPartition;
import io.keelson.model.Limits;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.PartitionInfo;
import io.keelson.proto.v1.TopicInfo;
import io.keelson.settings.TopicSettings;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** A topic that exists, as the metadata last showed it. Immutable, so any thread may read it. */
public record TopicView(String name, TopicId id, List<PartitionInfo> partitions, int maxMessageBytes) {
    public static TopicView from(TopicInfo info) {
        int maxMessageBytes = info.getSettingsList().stream()
                .filter(setting -> setting.getName().equals(TopicSettings.MAX_MESSAGE_BYTES.name()))
                .findFirst()
                .flatMap(setting ->
                        TopicSettings.MAX_MESSAGE_BYTES.type().parser().apply(setting.getValue()))
                .orElse(Limits.MAX_BATCH_BYTES);
        return new TopicView(info.getName(), TopicId.from(info.getId()), info.getPartitionsList(), maxMessageBytes);
    }

    public List<PartitionDescription> describePartitions() {
        return IntStream.range(0, partitions.size()).mapToObj(this::describe).toList();
    }

    private PartitionDescription describe(int index) {
        PartitionInfo info = partitions.get(index);
        TopicPartition partition = new TopicPartition(name, index);
        return new PartitionDescription(
                partition,
                info.hasLeader() ? OptionalInt.of(info.getLeader()) : OptionalInt.empty(),
                info.getLeaderEpoch(),
                info.getReplicasList(),
                info.getIsrList(),
                info.getEligibleList(),
                info.getMinInSync(),
                DamageNotice.of(partition, info),
                Optional.of(info.getMove())
                        .filter(any -> info.hasMove())
                        .map(move -> new ReplicaMove(partition, move.getFromList(), move.getToList())),
                info.getPinned());
    }
}
