package io.keelson.kafka.records;

import static io.keelson.kafka.Traffic.FETCH_VERSION;
import static io.keelson.kafka.Traffic.errorOf;
import static io.keelson.kafka.Traffic.fetch;
import static io.keelson.kafka.Traffic.partitionsOf;
import static io.keelson.kafka.Traffic.valuesOf;
import static io.keelson.kafka.Traffic.write;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.kafka.KafkaClient;
import io.keelson.kafka.KafkaNode;
import io.keelson.kafka.Traffic;
import io.keelson.kafka.protocol.KafkaError;
import io.keelson.proto.v1.DeleteTopicRequest;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.ForgottenTopic;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FetchSessionTest {
    private final KafkaNode node = new KafkaNode();
    private final KafkaClient client = node.connect();
    private final KafkaClient writer = node.connect();
    private int sessionId;
    private int epoch;

    @BeforeEach
    void openSession() {
        node.createTopic("orders", 3);
        FetchResponseData first = client.call(fetch("orders", 0, 0, 0).setSessionEpoch(0), FETCH_VERSION);
        assertThat(partitionsOf(first)).hasSize(3);
        sessionId = first.sessionId();
    }

    @Test
    void idlePartitionsAreNeitherReadNorMentioned() {
        long readsBefore = node.reads();
        assertThat(next(new FetchRequestData().setMinBytes(1).setMaxWaitMs(500)).responses())
                .isEmpty();
        assertThat(node.reads()).isEqualTo(readsBefore);

        write(writer, "orders", 2, "a");
        assertThat(partitionsOf(next(new FetchRequestData())))
                .extracting(PartitionData::partitionIndex)
                .containsExactly(2);
        assertThat(node.reads()).isEqualTo(readsBefore + 1);
    }

    @Test
    void recordsComeAgainUntilTheClientMovesOn() {
        write(writer, "orders", 0, "a");
        assertThat(partitionsOf(next(new FetchRequestData())))
                .flatMap(Traffic::valuesOf)
                .containsExactly("a");
        assertThat(partitionsOf(next(new FetchRequestData())))
                .flatMap(Traffic::valuesOf)
                .containsExactly("a");
        assertThat(next(fetch("orders", 1)).responses()).isEmpty();
    }

    @Test
    void aBusyPartitionDoesNotStarveTheOthers() {
        IntStream.range(0, 3).forEach(partition -> write(writer, "orders", partition, "v" + partition));
        assertThat(IntStream.range(0, 3)
                        .mapToObj(turn -> partitionsOf(next(new FetchRequestData().setMaxBytes(1))))
                        .flatMap(List::stream)
                        .flatMap(data -> valuesOf(data).stream()))
                .containsExactly("v0", "v1", "v2");
    }

    @Test
    void aForgottenPartitionSaysNoMore() {
        next(new FetchRequestData()
                .setForgottenTopicsData(
                        List.of(new ForgottenTopic().setTopic("orders").setPartitions(List.of(1)))));
        write(writer, "orders", 1, "a");
        assertThat(next(new FetchRequestData()).responses()).isEmpty();
    }

    @Test
    void aDeletedTopicWakesTheRequestThatWaits() {
        client.send(
                new FetchRequestData()
                        .setSessionId(sessionId)
                        .setSessionEpoch(1)
                        .setMinBytes(1)
                        .setMaxWaitMs(60_000),
                FETCH_VERSION);
        node.broker()
                .cluster()
                .deleteTopic(DeleteTopicRequest.newBuilder().setName("orders").build(), deleted -> {});
        assertThat(partitionsOf(client.receive())).isNotEmpty().allMatch(data -> data.errorCode() != 0);
    }

    @Test
    void aRequestThatDoesNotFitItsSessionIsToldToStartAgain() {
        FetchRequestData request = new FetchRequestData().setSessionId(sessionId);
        assertThat(errorIn(client, request.setSessionEpoch(2), 12)).isEqualTo(KafkaError.INVALID_FETCH_SESSION_EPOCH);
        assertThat(errorIn(client, request.setSessionEpoch(1), 13)).isEqualTo(KafkaError.FETCH_SESSION_TOPIC_ID_ERROR);
        assertThat(errorIn(writer, request, 12)).isEqualTo(KafkaError.FETCH_SESSION_ID_NOT_FOUND);
        assertThat(client.<FetchResponseData>call(request.setSessionEpoch(-1), 12)
                        .sessionId())
                .isZero();
        assertThat(errorIn(client, request.setSessionEpoch(1), 12)).isEqualTo(KafkaError.FETCH_SESSION_ID_NOT_FOUND);
    }

    @Test
    void theRequestThatClosesASessionDoesNotWait() {
        assertThat(client.send(
                                new FetchRequestData()
                                        .setSessionId(sessionId)
                                        .setMinBytes(1)
                                        .setMaxWaitMs(500),
                                FETCH_VERSION)
                        .hasReply())
                .isTrue();
    }

    @Test
    void aSessionThatWouldTakeTooMuchMemoryIsServedWithoutOne() {
        FetchResponseData reply = writer.call(fetch("orders", new long[20_000]).setSessionEpoch(0), FETCH_VERSION);
        assertThat(reply.sessionId()).isZero();
        assertThat(partitionsOf(reply)).hasSize(20_000);
    }

    private FetchResponseData next(FetchRequestData changes) {
        FetchResponseData reply = client.call(changes.setSessionId(sessionId).setSessionEpoch(++epoch), FETCH_VERSION);
        assertThat(reply.errorCode()).isZero();
        assertThat(reply.sessionId()).isEqualTo(sessionId).isNotZero();
        return reply;
    }

    private static KafkaError errorIn(KafkaClient sender, FetchRequestData request, int version) {
        return errorOf(sender.<FetchResponseData>call(request, version).errorCode());
    }
}
