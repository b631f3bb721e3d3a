package io.keelson.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.model.Limits;
import io.keelson.proto.v1.AlterTopicRequest;
import io.keelson.proto.v1.CompactRequest;
import io.keelson.proto.v1.DescribeStorageRequest;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.PartitionStorage;
import io.keelson.proto.v1.PartitionTrim;
import io.keelson.proto.v1.StorageResponse;
import io.keelson.proto.v1.StorageResult;
import io.keelson.proto.v1.TrimRequest;
import io.keelson.proto.v1.TrimResponse;
import io.keelson.proto.v1.TrimResult;
import io.keelson.wire.Route;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class StorageRequestsTest {
    private final TestNode node = new TestNode(Map.of());
    private final PartitionRef first = node.createTopic("orders", 2);
    private final PartitionRef second = first.toBuilder().setPartition(1).build();
    private final PartitionRef unknown = first.toBuilder().setPartition(7).build();

    @Test
    void aTrimIsAnsweredOnceItIsOnDiskAndItsResultsKeepTheirOrder() {
        node.write(first, List.of("a", "b", "c"));
        node.holdDisk();
        var client = node.dial(Route.TRIM);
        client.link.send(trimOf(List.of(trim(first, 2), trim(second, 1), trim(unknown, 0), trim(first, -1))));
        node.loop.advance(100);
        assertThat(client.received).isEmpty();

        node.releaseDisk();

        node.await("the answer", () -> !client.received.isEmpty());
        List<TrimResult> results = client.received.get(0).getResultsList();
        assertThat(results).extracting(TrimResult::hasFailure).containsExactly(false, true, true, true);
        assertThat(results.get(0).getLogStartOffset()).isEqualTo(2);
        assertThat(results.get(1).getFailure().getCode()).isEqualTo(ErrorCode.OFFSET_OUT_OF_RANGE);
        assertThat(results.get(3).getFailure().getCode()).isEqualTo(ErrorCode.OFFSET_OUT_OF_RANGE);
    }

    @Test
    void aTrimOutlivesARestartAndNeverMovesTheStartBack() {
        node.write(first, List.of("a", "b", "c"));
        node.call(Route.TRIM, trimOf(List.of(trim(first, 2))));
        node.stop();
        node.start();

        TrimResponse again = node.call(Route.TRIM, trimOf(List.of(trim(first, 1))));

        assertThat(again.getResults(0).getLogStartOffset()).isEqualTo(2);
    }

    @Test
    void aCompactionNeedsThePolicyAndIsSeenToReachItsTarget() {
        node.write(first, List.of("a", "b"));
        CompactRequest request =
                CompactRequest.newBuilder().addPartitions(first).build();
        assertThat(node.call(Route.COMPACT, request).getResults(0).getFailure().getCode())
                .isEqualTo(ErrorCode.WRONG_CLEANUP_POLICY);
        node.call(
                Route.ALTER_TOPIC,
                AlterTopicRequest.newBuilder()
                        .setName("orders")
                        .putSet("cleanup.policy", "compact")
                        .build());
        node.loop.advance(10);

        PartitionStorage asked = node.call(Route.COMPACT, request).getResults(0).getStorage();
        node.loop.advance(100);

        assertThat(asked.getCompactionTargetOffset()).isEqualTo(2);
        assertThat(asked.getDirtyBytes()).isPositive();
        PartitionStorage after = describe(List.of(first)).getResults(0).getStorage();
        assertThat(after.getCompactedEndOffset()).isEqualTo(2);
        assertThat(after.getDirtyBytes()).isZero();
    }

    @Test
    void oneUnknownPartitionDoesNotHideTheOthers() {
        node.write(second, List.of("a"));

        assertThat(describe(List.of(second, unknown, first)).getResultsList())
                .extracting(result -> result.hasStorage() ? result.getStorage().getHighWatermark() : -1)
                .containsExactly(1L, -1L, 0L);
    }

    @Test
    void aRequestForNoPartitionIsAnsweredAndOneForTooManyIsRefusedWhole() {
        int limit = Limits.MAX_PARTITIONS_PER_TOPIC;
        node.write(first, List.of("a"));

        assertThat(describe(List.of())).isEqualTo(StorageResponse.getDefaultInstance());
        assertThat(node.call(Route.TRIM, trimOf(Collections.nCopies(limit + 1, trim(first, 1))))
                        .getFailure()
                        .getCode())
                .isEqualTo(ErrorCode.INVALID_REQUEST);
        assertThat(describe(Collections.nCopies(limit + 1, first)).getFailure().getCode())
                .isEqualTo(ErrorCode.INVALID_REQUEST);
        assertThat(describe(Collections.nCopies(limit, first)).getResultsList())
                .hasSize(limit)
                .allMatch(StorageResult::hasStorage)
                .allMatch(result -> result.getStorage().getLogStartOffset() == 0);
    }

    private StorageResponse describe(List<PartitionRef> partitions) {
        return node.call(
                Route.DESCRIBE_STORAGE,
                DescribeStorageRequest.newBuilder().addAllPartitions(partitions).build());
    }

    private static TrimRequest trimOf(List<PartitionTrim> trims) {
        return TrimRequest.newBuilder().addAllPartitions(trims).build();
    }

    private static PartitionTrim trim(PartitionRef partition, long offset) {
        return PartitionTrim.newBuilder()
                .setPartition(partition)
                .setOffset(offset)
                .build();
    }
}
