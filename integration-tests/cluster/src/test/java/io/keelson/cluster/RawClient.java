package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.keelson.loop.Loop;
import io.keelson.model.Address;
import io.keelson.proto.v1.DescribeRequest;
import io.keelson.proto.v1.DescribeResponse;
import io.keelson.proto.v1.FetchRequest;
import io.keelson.proto.v1.FetchResponse;
import io.keelson.proto.v1.PartitionRef;
import io.keelson.proto.v1.ProduceBatch;
import io.keelson.proto.v1.ProduceRequest;
import io.keelson.proto.v1.ProduceResult;
import io.keelson.proto.v1.Subscribe;
import io.keelson.wire.Closure;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import io.keelson.wire.grpc.EventLoops;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;

/** Speaks the wire protocol to one node, to send what the SDK never would. */
final class RawClient implements AutoCloseable {
    private final EventLoops threads = EventLoops.start("raw", 1, true, Throwable::printStackTrace);
    private final Loop loop = threads.loops().get(0);
    private final Address address;

    RawClient(Address address) {
        this.address = address;
    }

    PartitionRef firstPartitionOf(String topic) {
        DescribeResponse response = exchange(
                Route.DESCRIBE, DescribeRequest.newBuilder().addTopics(topic).build(), any -> true);
        return PartitionRef.newBuilder()
                .setTopicId(response.getMetadata().getTopics(0).getId())
                .build();
    }

    ProduceResult produce(PartitionRef partition, ByteString batch) {
        ProduceRequest request = ProduceRequest.newBuilder()
                .addBatches(ProduceBatch.newBuilder().setPartition(partition).setBatch(batch))
                .build();
        return exchange(Route.PRODUCE, request, response -> response.getResultsCount() > 0)
                .getResults(0);
    }

    /** Asks for the whole log with all the credit there is, takes the first answer, and then never reads again. */
    void stallFetch(PartitionRef partition) {
        Subscribe.Builder subscription =
                Subscribe.newBuilder().setPartition(partition).setCreditBytes(Integer.MAX_VALUE);
        FetchResponse first = exchange(
                Route.FETCH,
                FetchRequest.newBuilder().addSubscribe(subscription).build(),
                response -> response.getResultsCount() > 0);
        assertThat(first.getResults(0).hasFailure())
                .as("%s", first.getResults(0).getFailure())
                .isFalse();
    }

    /** Leaves the link open and paused once the reply has come. */
    private <Q, R> R exchange(Route<Q, R> route, Q request, Predicate<R> isReply) {
        CompletableFuture<R> reply = new CompletableFuture<>();
        AtomicReference<Link<Q>> link = new AtomicReference<>();
        Link.Listener<R> listener = new Link.Listener<>() {
            @Override
            public void onMessage(R message) {
                if (isReply.test(message)) {
                    link.get().pause();
                    reply.complete(message);
                }
            }

            @Override
            public void onClosed(Closure closure) {
                reply.completeExceptionally(new IOException(closure.toString()));
            }
        };
        loop.execute(() -> {
            link.set(threads.dialer(loop).dial(address, route, listener));
            link.get().send(request);
        });
        return reply.orTimeout(Sandbox.PATIENCE.toSeconds(), TimeUnit.SECONDS).join();
    }

    @Override
    public void close() {
        threads.close();
    }
}
