package io.keelson.server.api.simple;

import io.keelson.model.KeyPlacement;
import io.keelson.proto.simple.v1.CommitRequest;
import io.keelson.proto.simple.v1.CommitResponse;
import io.keelson.proto.simple.v1.GetCommittedRequest;
import io.keelson.proto.simple.v1.GetCommittedResponse;
import io.keelson.proto.simple.v1.LocateRequest;
import io.keelson.proto.simple.v1.LocateResponse;
import io.keelson.proto.simple.v1.NewProducerRequest;
import io.keelson.proto.simple.v1.NewProducerResponse;
import io.keelson.proto.simple.v1.ReadRequest;
import io.keelson.proto.simple.v1.ReadResponse;
import io.keelson.server.api.Reception;
import io.keelson.wire.Endpoint;
import io.keelson.wire.Route;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;

/** The routes of {@code keelson.simple.v1.Topics}. */
public final class SimpleApi {
    private final List<Reception> receptions;

    private SimpleApi(List<Reception> receptions) {
        this.receptions = receptions;
    }

    public static List<Endpoint<?, ?>> endpoints(List<Reception> receptions) {
        SimpleApi api = new SimpleApi(receptions);
        Seats seats = new Seats();
        return List.of(
                api.serve(Route.PUBLISH, Publication::admit),
                api.<ReadRequest, ReadResponse>serve(
                        Route.READ, exchange -> request -> new RecordStream(exchange, request, seats).start()),
                api.<CommitRequest, CommitResponse>serve(
                        Route.COMMIT, exchange -> request -> GroupOffsets.commit(exchange, request)),
                api.<GetCommittedRequest, GetCommittedResponse>serve(
                        Route.GET_COMMITTED, exchange -> request -> GroupOffsets.get(exchange, request)),
                api.<LocateRequest, LocateResponse>serve(
                        Route.LOCATE, exchange -> request -> locate(exchange, request)),
                api.<NewProducerRequest, NewProducerResponse>serve(
                        Route.NEW_PRODUCER, exchange -> request -> newProducer(exchange, exchange.retries())));
    }

    private static void locate(Exchange<LocateResponse> exchange, LocateRequest request) {
        if (request.getKeysCount() > Publication.MAX_RECORDS) {
            throw Exchange.invalid("A request may have at most %d keys. Split it up.", Publication.MAX_RECORDS);
        }
        exchange.withLatestTopic(request.getTopic(), true, topic -> {
            int count = topic.partitions().size();
            LocateResponse.Builder response = LocateResponse.newBuilder().setPartitionCount(count);
            request.getKeysList()
                    .forEach(key -> response.addPartitions(KeyPlacement.partitionOf(key.toByteArray(), count)));
            exchange.answer(response.build());
        });
    }

    private static void newProducer(Exchange<NewProducerResponse> exchange, Retries retries) {
        exchange.broker()
                .records()
                .newProducerId(answer -> answer.handle(
                        id -> exchange.answer(NewProducerResponse.newBuilder()
                                .setProducerId(ProducerIds.textOf(id, exchange.clusterId()))
                                .build()),
                        refusal -> retries.after(refusal, () -> newProducer(exchange, retries))));
    }

    private <Q, R> Endpoint<Q, R> serve(Route<Q, R> route, Function<Exchange<R>, Consumer<Q>> handler) {
        return Reception.serve(receptions, route, (broker, link) -> {
            Exchange<R> exchange = new Exchange<>(broker, link);
            return exchange.listener(handler.apply(exchange));
        });
    }
}
