package io.keelson.kit;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import io.grpc.ManagedChannel;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.reflection.v1.ServerReflectionGrpc;
import io.grpc.reflection.v1.ServerReflectionRequest;
import io.grpc.reflection.v1.ServerReflectionResponse;
import io.grpc.reflection.v1.ServiceResponse;
import io.grpc.stub.BlockingClientCall;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Serializers;
import io.keelson.cluster.Packaged;
import io.keelson.proto.simple.v1.NewProducerRequest;
import io.keelson.proto.simple.v1.NewRecord;
import io.keelson.proto.simple.v1.PublishRequest;
import io.keelson.proto.simple.v1.ReadRequest;
import io.keelson.proto.simple.v1.ReadResponse;
import io.keelson.proto.simple.v1.TopicsGrpc;
import io.keelson.testkit.KeelsonCluster;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The test kit, and through it plain gRPC clients while nodes fail. */
@ExtendWith(Packaged.class)
@Tag("long")
class TestKitTest {
    @RegisterExtension
    static final KeelsonCluster KEELSON =
            KeelsonCluster.ofThreeNodes().withSetting("auto.create.topics.enable", "false");

    private final List<ManagedChannel> channels = new ArrayList<>();

    @AfterEach
    void closeChannels() {
        channels.forEach(ManagedChannel::shutdownNow);
    }

    @Test
    void callsToAFollowerRideOutTheDeathOfTheLeader() {
        KEELSON.createTopic("killed", 1);
        int leader = KEELSON.leaderOf("killed", 0);
        TopicsGrpc.TopicsBlockingStub topics = topicsOn(leader % 3 + 1);
        String producer =
                topics.newProducer(NewProducerRequest.getDefaultInstance()).getProducerId();
        Iterator<ReadResponse> stream =
                topics.read(ReadRequest.newBuilder().setTopic("killed").build());
        PublishRequest before = publish("killed", "before")
                .setProducerId(producer)
                .setSequence(0)
                .build();
        assertThat(stream.next().hasStart()).isTrue();
        topics.publish(before);
        assertThat(stream.next().getRecord().getValue().toStringUtf8()).isEqualTo("before");

        KEELSON.kill(leader);

        assertThat(topics.publish(before).getOffset()).isZero();
        topics.publish(publish("killed", "after")
                .setProducerId(producer)
                .setSequence(1)
                .build());
        assertThat(stream.next().getRecord().getValue().toStringUtf8()).isEqualTo("after");
        assertThat(KEELSON.leaderOf("killed", 0)).isNotEqualTo(leader);

        KEELSON.restart(leader);
        assertThat(topicsOn(leader)
                        .read(ReadRequest.newBuilder()
                                .setTopic("killed")
                                .setUntilEnd(true)
                                .build()))
                .toIterable()
                .filteredOn(ReadResponse::hasRecord)
                .hasSize(2);
    }

    @Test
    void anIsolatedNodeSaysThatItIsNotServingAndAnotherLeads() {
        KEELSON.createTopic("isolated", 1);
        int leader = KEELSON.leaderOf("isolated", 0);
        HealthGrpc.HealthBlockingStub health = HealthGrpc.newBlockingStub(channelTo(leader));
        Callable<ServingStatus> status =
                () -> health.check(HealthCheckRequest.getDefaultInstance()).getStatus();
        await("health").until(status, ServingStatus.SERVING::equals);

        Iterator<ReadResponse> stream = topicsOn(leader)
                .read(ReadRequest.newBuilder().setTopic("isolated").build());

        assertThat(stream.next().hasStart()).isTrue();

        KEELSON.isolate(leader);

        await("its doubt").until(status, ServingStatus.NOT_SERVING::equals);
        assertThat(topicsOn(KEELSON.leaderOf("isolated", 0))
                        .publish(publish("isolated", "a").build())
                        .getOffset())
                .isZero();
        assertThatThrownBy(stream::next).hasMessageContaining("UNAVAILABLE");
        KEELSON.heal();
        await("its return").until(status, ServingStatus.SERVING::equals);
    }

    @Test
    void aRefusalIsAStatusWithItsCode() {
        assertThatThrownBy(() -> topicsOn(1).publish(publish("typo", "a").build()))
                .isInstanceOfSatisfying(StatusRuntimeException.class, failure -> {
                    assertThat(failure.getStatus().getCode()).isEqualTo(Status.Code.NOT_FOUND);
                    assertThat(failure.getMessage()).contains("There is no topic 'typo'");
                    assertThat(failure.getTrailers().toString()).contains("keelson-error=UNKNOWN_TOPIC");
                });
    }

    @Test
    void aStreamLeavesOutAbortedRecordsUnlessItIsAskedForThem() {
        KEELSON.createTopic("aborts", 1);
        try (Producer<String, String> producer = Producer.builder(
                        KEELSON.bootstrapServers(), Serializers.strings(), Serializers.strings())
                .transactionalId("aborts")
                .build()) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(ProducerRecord.of("aborts", "aborted")).join();
            producer.abortTransaction();
        }
        topicsOn(1).publish(publish("aborts", "kept").build());
        ReadRequest.Builder read = ReadRequest.newBuilder().setTopic("aborts");

        for (boolean isUncommitted : List.of(false, true)) {
            Iterator<ReadResponse> stream =
                    topicsOn(1).read(read.setReadUncommitted(isUncommitted).build());
            stream.next();
            assertThat(stream.next().getRecord().getValue().toStringUtf8())
                    .isEqualTo(isUncommitted ? "aborted" : "kept");
        }
    }

    @Test
    void aRequestOfMillionsOfEmptyFieldsIsRefusedBeforeItIsParsed() {
        KEELSON.createTopic("large", 1);
        PublishRequest hollow = publish("large", "")
                .addAllRecords(Collections.nCopies(4_000_000, NewRecord.getDefaultInstance()))
                .build();

        assertThatThrownBy(() -> topicsOn(1).publish(hollow))
                .hasMessageContaining("INVALID_ARGUMENT: The request has more than 400000 fields");
        assertThat(topicsOn(1)
                        .publish(publish("large", "x".repeat(1_000_000)).build())
                        .getOffset())
                .isZero();
    }

    @Test
    void reflectionListsTheServicesAndGivesTheirFiles() throws Exception {
        BlockingClientCall<ServerReflectionRequest, ServerReflectionResponse> call =
                ServerReflectionGrpc.newBlockingV2Stub(channelTo(1)).serverReflectionInfo();

        call.write(ServerReflectionRequest.newBuilder().setListServices("").build());
        assertThat(call.read().getListServicesResponse().getServiceList())
                .map(ServiceResponse::getName)
                .contains("keelson.simple.v1.Topics", "keelson.v1.Cluster", "grpc.health.v1.Health")
                .noneMatch(name -> name.contains("peer"));
        call.write(ServerReflectionRequest.newBuilder()
                .setFileContainingSymbol("keelson.simple.v1.Topics.Publish")
                .build());
        assertThat(call.read().getFileDescriptorResponse().getFileDescriptorProtoList())
                .containsExactly(
                        PublishRequest.getDescriptor().getFile().toProto().toByteString());
    }

    @Test
    void mistakesAreExplained() {
        assertThatThrownBy(() -> KEELSON.kill(4)).hasMessageContaining("Give one of [1, 2, 3]");
        assertThatThrownBy(() -> KEELSON.leaderOf("typo", 0)).hasMessageContaining("no topic 'typo'");
        assertThatThrownBy(() -> KEELSON.createTopic("t", 1, Map.of("retention ms", "1\n")))
                .hasMessageContaining("The nearest is retention.ms");
        assertThatThrownBy(KeelsonCluster.ofOneNode()::bootstrapServers).hasMessageContaining("@RegisterExtension");
        assertThatThrownBy(KeelsonCluster.ofOneNode().withSetting("num.partition", "1")::start)
                .hasMessageContaining("The nearest is num.partitions");
    }

    @Test
    void closingLeavesNoProcessAndNoFile() {
        Set<ProcessHandle> others = ProcessHandle.current().descendants().collect(Collectors.toSet());
        List<ProcessHandle> started;
        Path properties;
        try (KeelsonCluster lone = KeelsonCluster.ofOneNode().start()) {
            assertThat(lone.logOf(1)).contains("Kafka's clients on " + lone.kafkaBootstrapServers());
            started = ProcessHandle.current()
                    .descendants()
                    .filter(process -> !others.contains(process))
                    .toList();
            properties = started.stream()
                    .flatMap(process -> Stream.of(process.info().arguments().orElseThrow()))
                    .filter(argument -> argument.endsWith("node.properties"))
                    .map(Path::of)
                    .findAny()
                    .orElseThrow();
        }

        assertThat(started).hasSizeGreaterThan(1).noneMatch(ProcessHandle::isAlive);
        assertThat(properties.getParent().getParent()).doesNotExist();
    }

    private TopicsGrpc.TopicsBlockingStub topicsOn(int node) {
        return TopicsGrpc.newBlockingStub(channelTo(node));
    }

    private ManagedChannel channelTo(int node) {
        channels.add(NettyChannelBuilder.forTarget(KEELSON.bootstrapServers().split(",")[node - 1])
                .usePlaintext()
                .proxyDetector(target -> null)
                .build());
        return channels.get(channels.size() - 1);
    }

    private static PublishRequest.Builder publish(String topic, String value) {
        return PublishRequest.newBuilder()
                .setTopic(topic)
                .setPartition(0)
                .addRecords(NewRecord.newBuilder().setValue(ByteString.copyFromUtf8(value)));
    }
}
