package io.keelson.client.admin;

import io.keelson.client.TopicPartition;
import io.keelson.client.session.AnyNodeCall;
import io.keelson.client.session.ClusterSession;
import io.keelson.client.session.Reply;
import io.keelson.proto.v1.Failure;
import io.keelson.proto.v1.OffsetAnswer;
import io.keelson.proto.v1.OffsetQuery;
import io.keelson.proto.v1.PartitionStorage;
import io.keelson.wire.Route;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.function.Function;

/** The single steps of which the admin client's work on groups and transactions is made. Runs on the session's loop. */
public final class CoordinatorQueries {
    private final ClusterSession session;

    public CoordinatorQueries(ClusterSession session) {
        this.session = session;
    }

    /** Asks any node. A failure's code is unspecified when the response has none. */
    public <Q, R> void ask(Route<Q, R> route, Q request, Function<R, Failure> failureOf, Reply<R> reply) {
        Function<R, Optional<Failure>> refusal =
                response -> Optional.of(failureOf.apply(response)).filter(failure -> failure.getCodeValue() != 0);
        new AnyNodeCall<>(session, route, request, refusal, reply)
                .start(session.options().apiTimeoutMillis());
    }

    /** Asks each partition's leader the query that goes with it, whose partition need not be set. */
    public void findOffsets(
            Map<TopicPartition, OffsetQuery> queries, Reply<SortedMap<TopicPartition, OffsetAnswer>> reply) {
        new LeaderCalls<>(session, StorageQuestion.offsets(queries), reply).start(queries.keySet());
    }

    public void describeLogs(
            Collection<TopicPartition> partitions, Reply<SortedMap<TopicPartition, PartitionStorage>> reply) {
        new LeaderCalls<>(session, StorageQuestion.DESCRIBE, reply).start(partitions);
    }
}
