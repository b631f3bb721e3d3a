package io.keelson.server.api;

import io.keelson.broker.Broker;
import io.keelson.broker.OffsetCalls;
import io.keelson.broker.OffsetFound;
import io.keelson.loop.Loop;
import io.keelson.model.Limits;
import io.keelson.model.PartitionId;
import io.keelson.model.Refusal;
import io.keelson.proto.v1.ErrorCode;
import io.keelson.proto.v1.ListOffsetsRequest;
import io.keelson.proto.v1.ListOffsetsResponse;
import io.keelson.proto.v1.OffsetAnswer;
import io.keelson.proto.v1.OffsetQuery;
import io.keelson.wire.Closure;
import io.keelson.wire.Link;
import java.util.Collections;
import java.util.Iterator;

/**
 * Answers the queries of one request, one after another, so that a long list cannot flood the disk threads. It stops
 * when its client leaves.
 */
final class OffsetListing implements Link.Listener<ListOffsetsRequest> {
    private static final int MAX_QUERIES = Limits.MAX_PARTITIONS_PER_CLUSTER;
    private static final Refusal UNKNOWN_BOUND =
            new Refusal(ErrorCode.INVALID_REQUEST, "The query's bound is unknown. Ask for EARLIEST, LATEST or a time.");

    private final Loop loop;
    private final OffsetCalls offsets;
    private final Link<ListOffsetsResponse> link;
    private final ListOffsetsResponse.Builder response = ListOffsetsResponse.newBuilder();
    private Iterator<OffsetQuery> queries = Collections.emptyIterator();
    private boolean asked;

    OffsetListing(Broker broker, Link<ListOffsetsResponse> link) {
        this.loop = broker.loop();
        this.offsets = broker.offsets();
        this.link = link;
    }

    @Override
    public void onMessage(ListOffsetsRequest request) {
        if (asked || request.getQueriesCount() > MAX_QUERIES) {
            link.abort("This method takes one request, of at most " + MAX_QUERIES + " queries. Make more calls.");
            queries = Collections.emptyIterator();
            return;
        }
        asked = true;
        queries = request.getQueriesList().iterator();
        next();
    }

    @Override
    public void onClosed(Closure closure) {
        queries = Collections.emptyIterator();
    }

    private void next() {
        if (!queries.hasNext()) {
            link.send(response.build());
            link.close();
            return;
        }
        OffsetQuery query = queries.next();
        PartitionId partition = PartitionId.from(query.getPartition());
        if (query.hasTimestampMillis()) {
            offsets.atTime(partition, query.getIsolation(), query.getTimestampMillis(), this::onFound);
        } else if (query.hasUnreadFrom()) {
            offsets.firstUnread(partition, query.getIsolation(), query.getUnreadFrom(), this::onFound);
        } else if (query.getBound() == OffsetQuery.Bound.EARLIEST) {
            offsets.earliest(partition, this::onFound);
        } else if (query.getBound() == OffsetQuery.Bound.LATEST) {
            offsets.latest(partition, query.getIsolation(), this::onFound);
        } else {
            loop.execute(() -> onFound(OffsetFound.refused(UNKNOWN_BOUND)));
        }
    }

    private void onFound(OffsetFound found) {
        OffsetAnswer.Builder answer = OffsetAnswer.newBuilder().setRetentionUsed(found.retentionUsed());
        found.offset().ifPresent(answer::setOffset);
        found.timestampMillis().ifPresent(answer::setTimestampMillis);
        found.knownHighWatermark().ifPresent(answer::setKnownHighWatermark);
        found.refusal().ifPresent(refusal -> answer.setFailure(refusal.toProto()));
        response.addAnswers(answer);
        next();
    }
}
