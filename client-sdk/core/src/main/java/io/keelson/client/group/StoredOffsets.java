package io.keelson.client.group;

import static java.util.Objects.requireNonNull;

import io.keelson.client.KeelsonException;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.Position;
import io.keelson.client.TopicPartition;
import io.keelson.client.session.AnyNodeCall;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import io.keelson.model.PartitionId;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.CommittedOffset;
import io.keelson.proto.v1.Failure;
import io.keelson.proto.v1.FetchOffsetsRequest;
import io.keelson.proto.v1.FetchOffsetsResponse;
import io.keelson.wire.Route;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * What a group has on record for some partitions.
 *
 * @param addedUnderGroup those with no offset that came into being while the group was subscribed
 */
record StoredOffsets(Map<TopicPartition, OffsetAndMetadata> offsets, Set<TopicPartition> addedUnderGroup) {
    /** Asks the coordinator, which waits for transactions that hold any of the offsets. Call this on the loop. */
    static void fetch(
            ClusterSession session,
            String groupId,
            Collection<TopicPartition> partitions,
            Map<String, TopicId> knownIds,
            Reply<StoredOffsets> reply) {
        long deadlineMillis = session.loop().nowMillis() + session.options().apiTimeoutMillis();
        java.util.function.Consumer<Map<String, TopicId>> ask = ids -> {
            Map<PartitionId, TopicPartition> names = new TreeMap<>();
            partitions.forEach(partition -> names.put(
                    new PartitionId(requireNonNull(ids.get(partition.topic())), partition.partition()), partition));
            FetchOffsetsRequest.Builder request =
                    FetchOffsetsRequest.newBuilder().setGroup(groupId);
            names.keySet().forEach(partition -> request.addPartitions(partition.toProto()));
            Reply<FetchOffsetsResponse> translation = Reply.of(
                    response -> reply.succeed(from(response, names)),
                    failure -> reply.fail(new KeelsonException(failure.reason(), failure.getMessage())));
            new AnyNodeCall<>(session, Route.FETCH_OFFSETS, request.build(), StoredOffsets::failureOf, translation)
                    .start(Math.max(1, deadlineMillis - session.loop().nowMillis()));
        };
        TopicIds.find(session, partitions, knownIds, session.options().apiTimeoutMillis(), Reply.of(ask, reply::fail));
    }

    private static StoredOffsets from(FetchOffsetsResponse response, Map<PartitionId, TopicPartition> names) {
        Map<TopicPartition, OffsetAndMetadata> offsets = new TreeMap<>();
        for (CommittedOffset offset : response.getOffsetsList()) {
            PartitionId id = PartitionId.from(offset.getPartition());
            Position position = new Position(
                    offset.getOffset(),
                    offset.hasLeaderEpoch() && offset.getLeaderEpoch() >= 0
                            ? OptionalInt.of(offset.getLeaderEpoch())
                            : OptionalInt.empty(),
                    Optional.of(id.topic().toString()));
            offsets.put(requireNonNull(names.get(id)), new OffsetAndMetadata(position, offset.getMetadata()));
        }
        Set<TopicPartition> added = new TreeSet<>();
        response.getAddedUnderGroupList().forEach(ref -> added.add(requireNonNull(names.get(PartitionId.from(ref)))));
        return new StoredOffsets(Collections.unmodifiableMap(offsets), added);
    }

    private static Optional<Failure> failureOf(FetchOffsetsResponse response) {
        return response.hasFailure() ? Optional.of(response.getFailure()) : Optional.empty();
    }
}
