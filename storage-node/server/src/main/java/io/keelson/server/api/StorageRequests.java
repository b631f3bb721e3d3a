package io.keelson.server.api;

import io.keelson.broker.Broker;
import io.keelson.model.Answer;
import io.keelson.model.Limits;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.CompactRequest;
import io.keelson.proto.v1.DescribeStorageRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.Failure;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.PartitionStorage;
import io.keelson.proto.v1.PartitionTrim;
import io.keelson.proto.v1.StorageResponse;
import io.keelson.proto.v1.StorageResult;
import io.keelson.proto.v1.TrimRequest;
import io.keelson.proto.v1.TrimResponse;
import io.keelson.proto.v1.TrimResult;
import java.util.Collection;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Translates the requests of the storage service. A request's partitions are all asked at once. */
final class StorageRequests {
    private static final Failure TOO_MANY = Refusal.of(
                    ErrorCode.INVALID_REQUEST,
                    "A request may name at most %d partitions. Split it up.",
                    Limits.MAX_PARTITIONS_PER_TOPIC)
            .toProto();

    private static final Failure ONLY_ONE = new Refusal(
                    ErrorCode.INVALID_REQUEST, "A request for segments names one partition. Split it up.")
            .toProto();

    private StorageRequests() {}

    static void trim(Broker broker, TrimRequest request, Consumer<TrimResponse> reply) {
        if (request.getPartitionsCount() > Limits.MAX_PARTITIONS_PER_TOPIC) {
            reply.accept(TrimResponse.newBuilder().setFailure(TOO_MANY).build());
            return;
        }
        StorageRequests.<PartitionTrim, TrimResult>gather(
                request.getPartitionsList(),
                (trim, done) -> broker.storage()
                        .trim(PartitionId.from(trim.getPartition()), trim.getOffset(), answer -> {
                            TrimResult.Builder result = TrimResult.newBuilder();
                            answer.handle(result::setLogStartOffset, refusal -> result.setFailure(refusal.toProto()));
                            done.accept(result.build());
                        }),
                results -> reply.accept(
                        TrimResponse.newBuilder().addAllResults(results).build()));
    }

    static void compact(Broker broker, CompactRequest request, Consumer<StorageResponse> reply) {
        askEach(request.getPartitionsList(), broker.storage()::compact, reply);
    }

    static void describe(Broker broker, DescribeStorageRequest request, Consumer<StorageResponse> reply) {
        if (!request.getWithSegments()) {
            askEach(request.getPartitionsList(), broker.storage()::describe, reply);
        } else if (request.getPartitionsCount() == 1) {
            askEach(request.getPartitionsList(), broker.storage()::describeWithSegments, reply);
        } else {
            reply.accept(StorageResponse.newBuilder().setFailure(ONLY_ONE).build());
        }
    }

    private static void askEach(
            List<PartitionRef> partitions,
            BiConsumer<PartitionId, Consumer<Answer<PartitionStorage>>> call,
            Consumer<StorageResponse> reply) {
        if (partitions.size() > Limits.MAX_PARTITIONS_PER_TOPIC) {
            reply.accept(StorageResponse.newBuilder().setFailure(TOO_MANY).build());
            return;
        }
        StorageRequests.<PartitionRef, StorageResult>gather(
                partitions,
                (partition, done) -> call.accept(PartitionId.from(partition), answer -> {
                    StorageResult.Builder result = StorageResult.newBuilder();
                    answer.handle(result::setStorage, refusal -> result.setFailure(refusal.toProto()));
                    done.accept(result.build());
                }),
                results -> reply.accept(
                        StorageResponse.newBuilder().addAllResults(results).build()));
    }

    /** Gives the results in the order of the questions, once all are in. */
    private static <Q, R> void gather(
            List<Q> questions, BiConsumer<Q, Consumer<R>> call, Consumer<Collection<R>> done) {
        SortedMap<Integer, R> results = new TreeMap<>();
        if (questions.isEmpty()) {
            done.accept(List.of());
        }
        for (int i = 0; i < questions.size(); i++) {
            int index = i;
            call.accept(questions.get(index), result -> {
                results.put(index, result);
                if (results.size() == questions.size()) {
                    done.accept(results.values());
                }
            });
        }
    }
}
