package io.keelson.client.threaded;

import io.keelson.client.ChangeResult;
import io.keelson.client.KeelsonException;
import io.keelson.client.NodeActivity;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.SegmentDescription;
import io.keelson.client.TopicPartition;
import io.keelson.client.WriteException;
import io.keelson.client.admin.AdminCore;
import io.keelson.client.admin.CoordinatorQueries;
import io.keelson.client.admin.TopicNames;
import io.keelson.client.session.Reply;
import io.keelson.proto.v1.ChangeResponse;
import io.keelson.proto.v1.Failure;
import io.keelson.proto.v1.OffsetAnswer;
import io.keelson.proto.v1.OffsetQuery;
import io.keelson.proto.v1.PartitionStorage;
import io.keelson.wire.Route;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;

/** Takes the steps of an admin call one after another, on the caller's thread. */
final class AdminSteps {
    private final ClientThreads threads;
    private final AdminCore core;
    private final CoordinatorQueries queries;

    AdminSteps(ClientThreads threads, AdminCore core) {
        this.threads = threads;
        this.core = core;
        this.queries = new CoordinatorQueries(threads.session());
    }

    <Q, R> R look(Route<Q, R> route, Q request, Function<R, Failure> failureOf) {
        return look(reply -> queries.ask(route, request, failureOf, reply));
    }

    <Q, R> R change(Route<Q, R> route, Q request, Function<R, Failure> failureOf) {
        return change(reply -> queries.ask(route, request, failureOf, reply));
    }

    <Q> ChangeResult alter(Route<Q, ChangeResponse> route, Q request) {
        return change(reply -> core.change(route, request, reply));
    }

    /** Fails only with a {@link WriteException}, which says whether the change may have been made. */
    <T> T change(Consumer<Reply<T>> operation) {
        threads.ended().ifPresent(why -> {
            throw new NotWrittenException(why.reason(), why.message());
        });
        try {
            return threads.await(operation);
        } catch (WriteException answered) {
            throw answered;
        } catch (KeelsonException cutShort) {
            throw new OutcomeUnknownException(
                    cutShort.reason(), cutShort.getMessage() + " The change may still take effect.");
        }
    }

    /** For the looks that come before a change. */
    static <T> T preparing(Supplier<T> looks) {
        try {
            return looks.get();
        } catch (KeelsonException failure) {
            throw new NotWrittenException(failure.reason(), failure.getMessage());
        }
    }

    TopicNames topics() {
        return new TopicNames(look(reply -> core.describeAllTopicsWith(List.of(), reply)));
    }

    SortedMap<TopicPartition, OffsetAnswer> offsets(Map<TopicPartition, OffsetQuery> questions) {
        return look(reply -> queries.findOffsets(questions, reply));
    }

    SortedMap<TopicPartition, PartitionStorage> logs(Collection<TopicPartition> partitions) {
        return look(reply -> queries.describeLogs(partitions, reply));
    }

    List<SegmentDescription> segments(TopicPartition partition) {
        return look(reply -> core.describeSegments(partition, reply));
    }

    List<NodeActivity> activity() {
        return look(core::describeActivity);
    }

    private <T> T look(Consumer<Reply<T>> operation) {
        try {
            return threads.await(operation);
        } catch (WriteException failure) {
            throw new KeelsonException(failure.reason(), failure.getMessage());
        }
    }
}
