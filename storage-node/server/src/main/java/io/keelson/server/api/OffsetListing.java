package io.keelson.server.api;

import io.keelson.broker.OffsetFound;
import io.keelson.broker.RecordCalls;
import io.keelson.model.Limits;
import io.keelson.model.PartitionId;
import io.keelson.proto.v1.ListOffsetsRequest;
import io.keelson.proto.v1.ListOffsetsResponse;
import io.keelson.proto.v1.OffsetAnswer;
import io.keelson.proto.v1.OffsetQuery;
import java.util.Iterator;
import java.util.function.Consumer;

/** Answers the queries of one request, one after another, so that a long list cannot flood the disk threads. */
final class OffsetListing {
    private final RecordCalls records;
    private final Iterator<OffsetQuery> queries;
    private final Consumer<ListOffsetsResponse> reply;
    private final ListOffsetsResponse.Builder response = ListOffsetsResponse.newBuilder();

    OffsetListing(RecordCalls records, ListOffsetsRequest request, Consumer<ListOffsetsResponse> reply) {
        this.records = records;
        this.queries = request.getQueriesList().stream()
                .limit(Limits.MAX_PARTITIONS_PER_CLUSTER)
                .iterator();
        this.reply = reply;
    }

    void next() {
        if (!queries.hasNext()) {
            reply.accept(response.build());
            return;
        }
        OffsetQuery query = queries.next();
        PartitionId partition = PartitionId.from(query.getPartition());
        if (query.hasTimestampMillis()) {
            records.offsetAtTime(partition, query.getTimestampMillis(), this::onFound);
        } else if (query.getBound() == OffsetQuery.Bound.EARLIEST) {
            records.earliestOffset(partition, this::onFound);
        } else {
            records.latestOffset(partition, this::onFound);
        }
    }

    private void onFound(OffsetFound found) {
        OffsetAnswer.Builder answer = OffsetAnswer.newBuilder();
        found.offset().ifPresent(answer::setOffset);
        found.timestampMillis().ifPresent(answer::setTimestampMillis);
        found.knownHighWatermark().ifPresent(answer::setKnownHighWatermark);
        found.refusal().ifPresent(refusal -> answer.setFailure(refusal.toProto()));
        response.addAnswers(answer);
        next();
    }
}
