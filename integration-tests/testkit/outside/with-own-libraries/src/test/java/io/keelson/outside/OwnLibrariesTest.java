package io.keelson.outside;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.grpc.ManagedChannel;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.netty.NettyChannelBuilder;
import io.keelson.testkit.KeelsonCluster;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.AppInfoParser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class OwnLibrariesTest {
    @RegisterExtension
    final KeelsonCluster keelson = KeelsonCluster.ofOneNode();

    @Test
    void itsOwnKafkaClientWrites() throws Exception {
        keelson.createTopic("orders", 1);
        Map<String, Object> settings = Map.of("bootstrap.servers", keelson.kafkaBootstrapServers());
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            var send = producer.send(new ProducerRecord<>("orders", "paid"));
            assertEquals(0, send.get().offset());
        }
        assertEquals("3.9.1", AppInfoParser.getVersion());
    }

    @Test
    void itsOwnGrpcAsksForHealth() {
        ManagedChannel channel = NettyChannelBuilder.forTarget(keelson.bootstrapServers())
                .usePlaintext()
                .build();
        try {
            var answer = HealthGrpc.newBlockingStub(channel).check(HealthCheckRequest.getDefaultInstance());
            assertEquals(ServingStatus.SERVING, answer.getStatus());
        } finally {
            channel.shutdownNow();
        }
    }
}
