package io.keelson.client.admin;

import static java.util.Objects.requireNonNull;

import io.keelson.client.TopicPartition;
import io.keelson.model.Answer;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.CompactRequest;
import io.keelson.proto.v1.DescribeStorageRequest;
import io.keelson.proto.v1.Failure;
import io.keelson.proto.v1.ListOffsetsRequest;
import io.keelson.proto.v1.ListOffsetsResponse;
import io.keelson.proto.v1.OffsetAnswer;
import io.keelson.proto.v1.OffsetQuery;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.PartitionStorage;
import io.keelson.proto.v1.PartitionTrim;
import io.keelson.proto.v1.StorageResponse;
import io.keelson.proto.v1.TrimRequest;
import io.keelson.proto.v1.TrimResponse;
import io.keelson.wire.Route;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Function;

/**
 * A call about the logs of some partitions, as a {@link LeaderCalls} asks it.
 *
 * @param answers one for each partition of the request, in their order
 * @param refusal that of a request as a whole
 */
record StorageQuestion<Q, R, T>(
        Route<Q, R> route,
        Function<SortedMap<TopicPartition, PartitionRef>, Q> request,
        Function<R, List<Answer<T>>> answers,
        Function<R, Optional<Failure>> refusal) {
    static final StorageQuestion<CompactRequest, StorageResponse, PartitionStorage> COMPACT = aboutStorage(
            Route.COMPACT,
            refs -> CompactRequest.newBuilder().addAllPartitions(refs.values()).build());
    static final StorageQuestion<DescribeStorageRequest, StorageResponse, PartitionStorage> DESCRIBE = aboutStorage(
            Route.DESCRIBE_STORAGE,
            refs -> DescribeStorageRequest.newBuilder()
                    .addAllPartitions(refs.values())
                    .build());

    static final StorageQuestion<DescribeStorageRequest, StorageResponse, PartitionStorage> SEGMENTS = aboutStorage(
            Route.DESCRIBE_STORAGE,
            refs -> DescribeStorageRequest.newBuilder()
                    .addAllPartitions(refs.values())
                    .setWithSegments(true)
                    .build());

    static StorageQuestion<TrimRequest, TrimResponse, Long> trim(Map<TopicPartition, Long> offsets) {
        return new StorageQuestion<>(
                Route.TRIM,
                refs -> {
                    TrimRequest.Builder request = TrimRequest.newBuilder();
                    refs.forEach((partition, ref) -> request.addPartitions(PartitionTrim.newBuilder()
                            .setPartition(ref)
                            .setOffset(requireNonNull(offsets.get(partition)))));
                    return request.build();
                },
                response -> response.getResultsList().stream()
                        .map(result ->
                                answer(result.hasLogStartOffset(), result.getLogStartOffset(), result.getFailure()))
                        .toList(),
                response -> Optional.of(response.getFailure()).filter(failure -> response.hasFailure()));
    }

    static StorageQuestion<ListOffsetsRequest, ListOffsetsResponse, OffsetAnswer> offsets(
            Map<TopicPartition, OffsetQuery> queries) {
        return new StorageQuestion<>(
                Route.LIST_OFFSETS,
                refs -> {
                    ListOffsetsRequest.Builder request = ListOffsetsRequest.newBuilder();
                    refs.forEach((partition, ref) -> request.addQueries(
                            requireNonNull(queries.get(partition)).toBuilder().setPartition(ref)));
                    return request.build();
                },
                response -> response.getAnswersList().stream()
                        .map(found -> answer(!found.hasFailure(), found, found.getFailure()))
                        .toList(),
                response -> Optional.empty());
    }

    private static <Q> StorageQuestion<Q, StorageResponse, PartitionStorage> aboutStorage(
            Route<Q, StorageResponse> route, Function<SortedMap<TopicPartition, PartitionRef>, Q> request) {
        return new StorageQuestion<>(
                route,
                request,
                response -> response.getResultsList().stream()
                        .map(result -> answer(result.hasStorage(), result.getStorage(), result.getFailure()))
                        .toList(),
                response -> Optional.of(response.getFailure()).filter(failure -> response.hasFailure()));
    }

    private static <T> Answer<T> answer(boolean hasValue, T value, Failure failure) {
        return hasValue ? Answer.of(value) : Answer.refused(Refusal.from(failure));
    }
}
