package io.keelson.server.api;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import io.keelson.batch.Batches;
import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.batch.RecordHeader;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.simple.v1.CommitRequest;
import io.keelson.proto.simple.v1.GetCommittedRequest;
import io.keelson.proto.simple.v1.LocateRequest;
import io.keelson.proto.simple.v1.NewProducerRequest;
import io.keelson.proto.simple.v1.NewRecord;
import io.keelson.proto.simple.v1.PartitionOffset;
import io.keelson.proto.simple.v1.PublishRequest;
import io.keelson.proto.simple.v1.PublishResponse;
import io.keelson.proto.simple.v1.ReadRequest;
import io.keelson.proto.simple.v1.ReadResponse;
import io.keelson.proto.simple.v1.StoredRecord;
import io.keelson.proto.v1.CreateTopicRequest;
import io.keelson.proto.v1.DeleteTopicRequest;
import io.keelson.proto.v1.ProduceRequest;
import io.keelson.proto.v1.ProduceResponse;
import io.keelson.proto.v1.ProduceResult;
import io.keelson.wire.Closure;
import io.keelson.wire.Route;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Node 2 is asked about partitions of which each node leads one. */
class SimpleApiTest {
    private final TestNode first = new TestNode(Map.of());
    private final TestNode node = first.startSecondNode();

    @BeforeEach
    void createTopic() {
        CreateTopicRequest.Builder topic = CreateTopicRequest.newBuilder().setName("t");
        topic.addPlacementBuilder().addNodes(1);
        topic.addPlacementBuilder().addNodes(2);
        assertThat(node.call(Route.CREATE_TOPIC, topic.build()).hasFailure()).isFalse();
    }

    @AfterEach
    void nothingStaysHeld() {
        node.loop.advance(6000);
        assertThat(List.of(node.produceBytes(), node.fetchBytes(), first.produceBytes(), node.publishBytes()))
                .containsOnly(0L);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aRecordComesBackAsItWasSentWhereverItsLeaderIs(int partition) {
        NewRecord.Builder full = NewRecord.newBuilder().setKey(ByteString.EMPTY).setTimestampMillis(7);
        full.addHeadersBuilder().setName("null");
        full.addHeadersBuilder().setName("text").setValue(ByteString.copyFromUtf8("x"));
        node.call(Route.PUBLISH, publish(partition, "a").build());

        assertThat(node.call(Route.PUBLISH, publish(partition).addRecords(full).build())
                        .getOffset())
                .isEqualTo(1);

        assertThat(ended(
                                Route.READ,
                                read().setPartition(partition)
                                        .addOffsets(at(partition, 1))
                                        .setUntilEnd(true)
                                        .build())
                        .received)
                .map(response -> response.hasStart() ? response.getStart() : response.getRecord())
                .containsExactly(
                        at(partition, 1),
                        StoredRecord.newBuilder()
                                .setPartition(partition)
                                .setOffset(1)
                                .setKey(ByteString.EMPTY)
                                .setTimestampMillis(7)
                                .addAllHeaders(full.getHeadersList())
                                .build());
    }

    @Test
    void aStreamWaitsForTheNewRecordsOfEveryPartitionAndEndsWithItsTopic() {
        node.call(Route.PUBLISH, publish(0, "old").build());
        Client<ReadRequest, ReadResponse> reader = node.dial(Route.READ);
        reader.link.send(read().setStart(ReadRequest.Start.END).build());
        node.loop.advance(12_000);

        node.call(Route.PUBLISH, publish(0, "far").build());
        node.call(Route.PUBLISH, publish(1, "near").build());
        node.loop.advance(50);
        assertThat(valuesOf(reader)).containsExactly("far", "near");

        node.call(
                Route.DELETE_TOPIC, DeleteTopicRequest.newBuilder().setName("t").build());
        node.await("the end", () -> reader.closure != null);
        assertThat(reader.closure.description()).startsWith("UNKNOWN_TOPIC");
    }

    @Test
    void aRepeatWithAProducerIsWrittenOnceAndAGapIsRefused() {
        String producer = node.call(Route.NEW_PRODUCER, NewProducerRequest.getDefaultInstance())
                .getProducerId();
        PublishRequest request =
                publish(0, "a", "b").setProducerId(producer).setSequence(0).build();

        PublishResponse answer = node.call(Route.PUBLISH, request);

        assertThat(answer.getNextSequence()).isEqualTo(2);
        assertThat(first.call(Route.PUBLISH, request)).isEqualTo(answer);
        assertThat(refusalOf(Route.PUBLISH, request.toBuilder().setSequence(3).build()))
                .contains("OUT_OF_ORDER_SEQUENCE", "2 comes next");
        assertThat(all()).containsExactly("a", "b");
    }

    @Test
    void anAttemptThatGoesUnansweredIsRepeatedOnlyWithAProducer() {
        String producer = node.call(Route.NEW_PRODUCER, NewProducerRequest.getDefaultInstance())
                .getProducerId();
        node.lose(message -> message instanceof LeaderCall call && call.hasAppend());
        Client<PublishRequest, PublishResponse> plain = node.dial(Route.PUBLISH);
        Client<PublishRequest, PublishResponse> safe = node.dial(Route.PUBLISH);
        plain.link.send(publish(0, "plain").build());
        safe.link.send(publish(0, "safe").setProducerId(producer).setSequence(0).build());
        node.loop.advance(1000);

        node.lose(message -> false);
        node.loop.advance(45_000);

        assertThat(plain.closure.description()).contains("OUTCOME_UNKNOWN", "may have been written");
        assertThat(safe.received).hasSize(1);
        assertThat(all()).containsExactly("safe");
    }

    @Test
    void aKeyChoosesThePartitionThatLocateNames() {
        List<ByteString> keys =
                Stream.of("a", "d").map(ByteString::copyFromUtf8).toList();
        List<Integer> partitions = node.call(
                        Route.LOCATE,
                        LocateRequest.newBuilder()
                                .setTopic("t")
                                .addAllKeys(keys)
                                .build())
                .getPartitionsList();
        PublishRequest.Builder both = PublishRequest.newBuilder().setTopic("t");
        keys.forEach(key -> both.addRecordsBuilder().setKey(key));

        assertThat(both.getRecordsList())
                .map(record -> node.call(
                                Route.PUBLISH,
                                both.clone().clearRecords().addRecords(record).build())
                        .getPartition())
                .isEqualTo(partitions)
                .containsExactlyInAnyOrder(0, 1);
        assertThat(refusalOf(Route.PUBLISH, both.build())).contains("The keys belong to 2 partitions");
    }

    @Test
    void aGroupGoesOnFromItsCommitsAndFromTheStartWhereItHasNone() {
        node.call(Route.PUBLISH, publish(0, "a", "b").build());
        node.call(Route.PUBLISH, publish(1, "c").build());
        PartitionOffset offset =
                PartitionOffset.newBuilder().setPartition(0).setOffset(1).build();

        node.call(
                Route.COMMIT,
                CommitRequest.newBuilder()
                        .setGroup("g")
                        .setTopic("t")
                        .addOffsets(offset)
                        .build());

        assertThat(node.call(
                                Route.GET_COMMITTED,
                                GetCommittedRequest.newBuilder()
                                        .setGroup("g")
                                        .setTopic("t")
                                        .build())
                        .getOffsetsList())
                .containsExactly(offset);
        assertThat(valuesOf(
                        ended(Route.READ, read().setGroup("g").setUntilEnd(true).build())))
                .containsExactlyInAnyOrder("b", "c");
    }

    @Test
    void badRequestsAreRefusedWithTheirCause() {
        assertThat(refusalOf(Route.PUBLISH, publish(0).build())).contains("has 0 records");
        assertThat(refusalOf(Route.PUBLISH, publish(2, "a").build())).contains("no partition 2");
        assertThat(refusalOf(Route.PUBLISH, publish(0, "a").setTopic("typo").build()))
                .contains("UNKNOWN_TOPIC");
        assertThat(refusalOf(Route.PUBLISH, publish(0, "x".repeat(2 << 20)).build()))
                .contains("BATCH_TOO_LARGE");
        assertThat(refusalOf(Route.PUBLISH, publish(0, "a").setSequence(1).build()))
                .contains("or neither");
        assertThat(refusalOf(Route.PUBLISH, publish(0, "a").setProducerId("p").build()))
                .contains("or neither");
        assertThat(refusalOf(
                        Route.PUBLISH,
                        publish(0, "a")
                                .setProducerId("p1-0-00000000")
                                .setSequence(0)
                                .build()))
                .contains("has not issued");
        assertThat(refusalOf(
                        Route.PUBLISH,
                        publish(0, "a")
                                .clearPartition()
                                .setProducerId("p")
                                .setSequence(0)
                                .build()))
                .contains("needs a partition");
        assertThat(refusalOf(Route.READ, read().addOffsets(at(2, 0)).build())).contains("Cannot start partition 2");
        assertThat(refusalOf(
                        Route.READ,
                        read().addOffsets(at(0, 9)).setUntilEnd(true).build()))
                .contains("OFFSET_OUT_OF_RANGE");
        assertThat(refusalOf(
                        Route.GET_COMMITTED,
                        GetCommittedRequest.newBuilder().setTopic("t").build()))
                .contains("group id");
        assertThat(all()).isEmpty();
    }

    @Test
    void aReaderThatStopsHoldsOneReadAndGetsEverythingWhenItGoesOn() {
        List<String> values = IntStream.range(0, 60)
                .mapToObj(index -> index + "x".repeat(100_000))
                .toList();
        values.forEach(value -> node.call(Route.PUBLISH, publish(0, value).build()));
        Client<ReadRequest, ReadResponse> reader = node.dial(Route.READ);
        reader.link.send(read().setUntilEnd(true).build());
        reader.link.pause();
        node.loop.advance(10_000);
        assertThat(node.fetchBytes()).isBetween(1L, 512L << 10);

        reader.link.resume();

        node.await("the end", () -> reader.closure != null);
        assertThat(valuesOf(reader)).isEqualTo(values);
    }

    @Test
    void aNodeStreamsOnlySoManyPartitionsAndGetsTheirSeatsBack() {
        List<Client<ReadRequest, ReadResponse>> readers =
                Stream.generate(() -> node.dial(Route.READ)).limit(1024).toList();
        readers.forEach(reader -> reader.link.send(read().build()));
        node.loop.advance(500);
        assertThat(refusalOf(Route.READ, read().build())).contains("at most 2048 partitions");

        readers.forEach(reader -> reader.link.close());
        node.loop.advance(6000);

        assertThat(all()).isEmpty();
    }

    @Test
    void aWriteWhoseClientHasLeftCountsUntilItsAttemptEnds() {
        node.lose(message -> message instanceof LeaderCall call && call.hasAppend());
        Client<PublishRequest, PublishResponse> client = node.dial(Route.PUBLISH);
        client.link.send(publish(0, "a").build());
        node.loop.advance(100);

        client.link.close();
        node.loop.advance(100);

        assertThat(node.publishBytes()).isPositive();
        node.loop.advance(40_000);
    }

    @Test
    void aRecordWithTooManyHeadersEndsTheStreamAndCanBePassedOver() {
        RecordBatch batch = Batches.builderOf("before")
                .add(0, null, null, Collections.nCopies(10_001, new RecordHeader("", null)))
                .add(0, null, "after".getBytes(UTF_8), List.of())
                .build(Compression.ZSTD);
        store(batch);

        Client<ReadRequest, ReadResponse> reader = ended(Route.READ, read().build());

        assertThat(valuesOf(reader)).containsExactly("before");
        assertThat(reader.closure.description()).contains("offset 1 of partition 0", "headers");
        assertThat(valuesOf(ended(
                        Route.READ,
                        read().addOffsets(at(0, 2)).setUntilEnd(true).build())))
                .containsExactly("after");
    }

    @Test
    void readersThatStopOnLargeBatchesCannotFillTheHeapAndAreCutOff() {
        store(Batches.builderOf(Collections.nCopies(120, "x".repeat(100_000)).toArray(String[]::new))
                .build(Compression.ZSTD));
        List<Client<ReadRequest, ReadResponse>> stuck =
                Stream.generate(() -> node.dial(Route.READ)).limit(30).toList();
        stuck.forEach(reader -> {
            reader.link.send(read().setPartition(0).build());
            reader.link.pause();
        });
        node.loop.advance(1000);
        assertThat(node.fetchBytes())
                .as("twice the budget, and a batch for each of two loops")
                .isBetween(32L << 20, 96L << 20);

        node.loop.advance(60_000);
        assertThat(all()).hasSize(120);
        stuck.forEach(reader -> {
            reader.link.close();
            reader.link.resume();
        });
    }

    private void store(RecordBatch batch) {
        ProduceRequest.Builder request = ProduceRequest.newBuilder();
        request.addBatchesBuilder().setPartition(first.firstPartitionOf("t")).setBatch(batch.toByteString());
        Client<ProduceRequest, ProduceResponse> producer = first.dial(Route.PRODUCE);
        producer.link.send(request.build());
        first.await(
                "the write",
                () -> !producer.all(ProduceResponse::getResultsList).isEmpty());
        assertThat(producer.all(ProduceResponse::getResultsList)).noneMatch(ProduceResult::hasFailure);
    }

    private List<String> all() {
        Client<ReadRequest, ReadResponse> reader =
                ended(Route.READ, read().setUntilEnd(true).build());
        assertThat(reader.closure.kind()).isEqualTo(Closure.Kind.FINISHED);
        return valuesOf(reader);
    }

    private <Q> String refusalOf(Route<Q, ?> route, Q request) {
        return ended(route, request).closure.description();
    }

    private <Q, R> Client<Q, R> ended(Route<Q, R> route, Q request) {
        Client<Q, R> client = node.dial(route);
        client.link.send(request);
        node.await("the end of " + route, () -> client.closure != null);
        return client;
    }

    private static List<String> valuesOf(Client<?, ReadResponse> reader) {
        return reader.received.stream()
                .filter(ReadResponse::hasRecord)
                .map(response -> response.getRecord().getValue().toStringUtf8())
                .toList();
    }

    private static PartitionOffset at(int partition, long offset) {
        return PartitionOffset.newBuilder()
                .setPartition(partition)
                .setOffset(offset)
                .build();
    }

    private static ReadRequest.Builder read() {
        return ReadRequest.newBuilder().setTopic("t");
    }

    private static PublishRequest.Builder publish(int partition, String... values) {
        PublishRequest.Builder request =
                PublishRequest.newBuilder().setTopic("t").setPartition(partition);
        Stream.of(values).forEach(value -> request.addRecordsBuilder().setValue(ByteString.copyFromUtf8(value)));
        return request;
    }
}
