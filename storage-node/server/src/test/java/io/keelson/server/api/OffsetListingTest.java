package io.keelson.server.api;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.model.Limits;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.ListOffsetsRequest;
import io.keelson.proto.v1.ListOffsetsResponse;
import io.keelson.proto.v1.OffsetAnswer;
import io.keelson.proto.v1.OffsetQuery;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.wire.Route;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class OffsetListingTest {
    private final TestNode node = new TestNode(Map.of());
    private final PartitionRef partition = node.createTopic("orders", 1);

    @Test
    void eachQueryGetsItsAnswerInOrder() {
        node.write(partition, List.of("a", "b"));

        List<OffsetAnswer> answers = node.call(
                        Route.LIST_OFFSETS,
                        ListOffsetsRequest.newBuilder()
                                .addQueries(query().setBound(OffsetQuery.Bound.LATEST))
                                .addQueries(query().setBound(OffsetQuery.Bound.EARLIEST))
                                .addQueries(query().setTimestampMillis(Long.MIN_VALUE))
                                .addQueries(query().setTimestampMillis(Long.MAX_VALUE))
                                .build())
                .getAnswersList();

        assertThat(answers)
                .extracting(answer -> answer.hasOffset() ? answer.getOffset() : -1)
                .containsExactly(2L, 0L, 0L, -1L);
    }

    @Test
    void anUnknownBoundIsRefusedRatherThanTakenForTheLatest() {
        ListOffsetsResponse response = node.call(
                Route.LIST_OFFSETS,
                ListOffsetsRequest.newBuilder()
                        .addQueries(query().setBoundValue(9))
                        .build());

        assertThat(response.getAnswers(0).getFailure().getCode()).isEqualTo(ErrorCode.INVALID_REQUEST);
    }

    @Test
    void tooManyQueriesEndTheCallRatherThanGoUnanswered() {
        var client = node.dial(Route.LIST_OFFSETS);
        client.link.send(ListOffsetsRequest.newBuilder()
                .addAllQueries(Collections.nCopies(Limits.MAX_PARTITIONS_PER_CLUSTER + 1, query().build()))
                .build());

        node.await("the end of the call", () -> client.closure != null);

        assertThat(client.closure.description()).contains("at most 100000 queries");
    }

    @Test
    void theSearchesStopWhenTheClientLeaves() {
        node.write(partition, List.of("a"));
        node.stop();
        node.start();
        node.holdDisk();
        long readBytes = node.disk.readBytes();
        var client = node.dial(Route.LIST_OFFSETS);
        client.link.send(ListOffsetsRequest.newBuilder()
                .addAllQueries(
                        Collections.nCopies(1000, query().setTimestampMillis(0).build()))
                .build());
        client.link.close();
        node.loop.advance(10);

        node.releaseDisk();
        node.loop.advance(10);

        assertThat(node.disk.readBytes() - readBytes).isBetween(1L, 1000L);
    }

    private OffsetQuery.Builder query() {
        return OffsetQuery.newBuilder().setPartition(partition);
    }
}
