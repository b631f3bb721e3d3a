package io.keelson.wire.grpc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.protobuf.ByteString;
import io.keelson.loop.Loop;
import io.keelson.model.Address;
import io.keelson.proto.v1.Failure;
import io.keelson.proto.v1.NewProducerIdRequest;
import io.keelson.proto.v1.NewProducerIdResponse;
import io.keelson.proto.v1.ProduceBatch;
import io.keelson.proto.v1.ProduceRequest;
import io.keelson.proto.v1.ProduceResponse;
import io.keelson.proto.v1.ProduceResult;
import io.keelson.wire.Call;
import io.keelson.wire.Closure;
import io.keelson.wire.Endpoint;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GrpcLinksTest {
    private static final ProduceResponse LARGE = ProduceResponse.newBuilder()
            .addResults(
                    ProduceResult.newBuilder().setFailure(Failure.newBuilder().setMessage("x".repeat(1 << 20))))
            .build();

    private final List<Throwable> fatal = new CopyOnWriteArrayList<>();
    private final EventLoops threads = EventLoops.start("test", 1, true, fatal::add);
    private final Loop loop = threads.loops().get(0);
    private final List<End<ProduceResponse, ProduceRequest>> accepted = new CopyOnWriteArrayList<>();
    private GrpcListener listener;
    private Address address;

    @BeforeEach
    void listen() throws IOException {
        bind(0);
    }

    private void bind(int port) throws IOException {
        listener = GrpcListener.bind(
                new Address("127.0.0.1", port),
                threads,
                new GrpcListener.Bounds(2, 1 << 16, 1 << 16),
                Optional.empty());
        address = new Address("127.0.0.1", listener.port());
        Endpoint<?, ?> produce = new Endpoint<>(Route.PRODUCE, threads.loops(), (owner, link) -> {
            End<ProduceResponse, ProduceRequest> end = new End<>();
            end.link = link;
            accepted.add(end);
            return end;
        });
        Endpoint<?, ?> newProducerId = new Endpoint<>(
                Route.NEW_PRODUCER_ID,
                threads.loops(),
                (owner, reply) -> new End<NewProducerIdResponse, NewProducerIdRequest>() {
                    @Override
                    public void onMessage(NewProducerIdRequest request) {
                        reply.send(NewProducerIdResponse.newBuilder()
                                .setProducerId(7)
                                .build());
                        reply.close();
                    }
                });
        listener.serve(List.of(produce, newProducerId));
    }

    @AfterEach
    void stop() {
        listener.close();
        threads.close();
        assertThat(fatal).isEmpty();
    }

    @Test
    void messagesArriveInOrderAndWhatWasSentBeforeACloseIsDelivered() {
        var client = dial();
        onLoop(() -> LongStream.range(0, 100).forEach(tag -> client.link.send(request(tag, 10))));
        await().until(() -> accepted.size() == 1 && accepted.get(0).received.size() == 100);
        assertThat(accepted.get(0).received)
                .extracting(request -> request.getBatches(0).getTag())
                .isSorted();

        onLoop(() -> {
            accepted.get(0).link.send(LARGE);
            accepted.get(0).link.close();
        });

        assertThat(client.closure.join().kind()).isEqualTo(Closure.Kind.FINISHED);
        assertThat(client.received).containsExactly(LARGE);
    }

    @Test
    void aPortThatIsBoundAndNotYetServedSaysThatTheNodeIsStarting() throws IOException {
        try (GrpcListener early = GrpcListener.bind(
                new Address("127.0.0.1", 0), threads, new GrpcListener.Bounds(2, 1 << 16, 1 << 16), Optional.empty())) {
            address = new Address("127.0.0.1", early.port());

            assertThat(dial().closure.join().description()).contains("The node is starting");
        }
    }

    @Test
    void aDeadProcessIsToldFromABrokenLinkAndItsReturnIsFoundAtOnce() throws IOException {
        var before = dial();
        await().until(() -> accepted.size() == 1);
        assertThat(newProducerId()).isEqualTo(7L);

        listener.close();
        assertThat(before.closure.join().kind()).isEqualTo(Closure.Kind.BROKEN);
        await().until(() -> dial().closure.join().kind() == Closure.Kind.REFUSED);
        await().until(() -> newProducerId() == Closure.Kind.REFUSED);

        bind(address.port());
        assertThat(newProducerId()).isEqualTo(7L);
    }

    @Test
    void anAbortTellsItsReason() {
        var client = dial();
        await().until(() -> accepted.size() == 1);

        onLoop(() -> accepted.get(0).link.abort("wrong cluster"));

        assertThat(client.closure.join()).isEqualTo(new Closure(Closure.Kind.ABORTED, "wrong cluster"));
    }

    @Test
    void anAbortFreesWhatAStalledReaderLeftQueued() {
        var client = dial();
        await().until(() -> accepted.size() == 1);
        onLoop(client.link::pause);

        onLoop(() -> {
            IntStream.range(0, 16).forEach(i -> accepted.get(0).link.send(LARGE));
            accepted.get(0).link.abort("too slow");
        });

        await().until(() -> listener.openLinks() == 0);
    }

    @Test
    void aPausedLinkHoldsBackTheSenderUntilItResumes() {
        var client = dial();
        await().until(() -> accepted.size() == 1);
        var server = accepted.get(0);
        onLoop(server.link::pause);

        onLoop(() -> LongStream.range(0, 50).forEach(tag -> client.link.send(request(tag, 50_000))));
        await().until(() -> server.received.size() == 1);
        assertThat(newProducerId()).isEqualTo(7L);
        assertThat(server.received).hasSize(1);
        assertThat(CompletableFuture.supplyAsync(client.link::isReady, loop).join())
                .isFalse();

        onLoop(server.link::resume);
        await().until(() -> server.received.size() == 50);
    }

    @Test
    void aLinkWhoseSocketAnotherThreadReadsKeepsOrderAndPausesWithinTwoMessages() {
        try (EventLoops owners = EventLoops.start("owner", 1, true, fatal::add)) {
            End<ProduceResponse, ProduceRequest> server = new End<>() {
                @Override
                public void onMessage(ProduceRequest request) {
                    super.onMessage(request);
                    if (received.size() == 10) {
                        link.pause();
                    }
                }
            };
            listener.serve(List.of(new Endpoint<>(Route.PRODUCE, owners.loops(), (owner, link) -> {
                server.link = link;
                return server;
            })));
            var client = dial();
            onLoop(() -> LongStream.range(0, 50).forEach(tag -> client.link.send(request(tag, 10))));
            await().until(() -> server.received.size() >= 10);
            onLoop(() -> {});
            Loop owner = owners.loops().get(0);
            assertThat(CompletableFuture.supplyAsync(server.received::size, owner)
                            .join())
                    .isLessThanOrEqualTo(12);

            owner.execute(server.link::resume);
            await().until(() -> server.received.size() == 50);
            assertThat(server.received)
                    .map(request -> request.getBatches(0).getTag())
                    .isSorted()
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void anOversizedMessageEndsOnlyItsOwnLinkAtBothEnds() {
        var client = dial();
        await().until(() -> accepted.size() == 1);

        onLoop(() -> client.link.send(request(1, 1 << 17)));

        assertThat(client.closure.join().kind()).isEqualTo(Closure.Kind.BROKEN);
        assertThat(accepted.get(0).closure.join().kind()).isEqualTo(Closure.Kind.BROKEN);
        assertThat(newProducerId()).isEqualTo(7L);
    }

    @Test
    void linksBeyondTheLimitAreTurnedAwayUntilOneCloses() {
        var first = dial();
        dial();
        await().until(() -> accepted.size() == 2);
        assertThat(dial().closure.join().description()).contains("max.connections");

        onLoop(first.link::close);
        accepted.stream()
                .map(end -> end.closure)
                .reduce((a, b) -> a.applyToEither(b, closure -> closure))
                .get()
                .join();

        assertThat(newProducerId()).isEqualTo(7L);
    }

    private End<ProduceRequest, ProduceResponse> dial() {
        End<ProduceRequest, ProduceResponse> end = new End<>();
        onLoop(() -> end.link = threads.dialer(loop).dial(address, Route.PRODUCE, end));
        return end;
    }

    private Object newProducerId() {
        CompletableFuture<Object> outcome = new CompletableFuture<>();
        onLoop(() -> new Call<NewProducerIdResponse>(
                        reply -> outcome.complete(reply.getProducerId()), closure -> outcome.complete(closure.kind()))
                .start(
                        loop,
                        threads.dialer(loop),
                        address,
                        Route.NEW_PRODUCER_ID,
                        NewProducerIdRequest.getDefaultInstance(),
                        30_000));
        return outcome.join();
    }

    private void onLoop(Runnable task) {
        CompletableFuture.runAsync(task, loop).join();
    }

    private static ProduceRequest request(long tag, int sizeBytes) {
        return ProduceRequest.newBuilder()
                .addBatches(ProduceBatch.newBuilder().setTag(tag).setBatch(ByteString.copyFrom(new byte[sizeBytes])))
                .build();
    }

    private static class End<T, R> implements Link.Listener<R> {
        final List<R> received = new CopyOnWriteArrayList<>();
        final CompletableFuture<Closure> closure = new CompletableFuture<>();
        volatile Link<T> link;

        @Override
        public void onMessage(R message) {
            received.add(message);
        }

        @Override
        public void onClosed(Closure reason) {
            closure.complete(reason);
        }
    }
}
