package io.keelson.monitoring;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.client.DeadLetter;
import io.keelson.client.Producer;
import io.keelson.client.Serializers;
import io.keelson.client.TopicPartition;
import io.keelson.cluster.Cluster;
import java.util.List;
import java.util.Map;

/** Writes what a handler loop does when it gives up on a record. */
final class Letters {
    private Letters() {}

    static void write(
            Cluster cluster, Map<String, String> credentials, String topic, TopicPartition origin, String value) {
        DeadLetter letter = new DeadLetter(
                new DeadLetter.Original(
                        origin,
                        0,
                        System.currentTimeMillis(),
                        "order-7".getBytes(UTF_8),
                        value.getBytes(UTF_8),
                        List.of()),
                "billing",
                3,
                "java.io.IOException: <b>the bank is closed</b>");
        try (Producer<byte[], byte[]> producer = Producer.builder(
                        cluster.bootstrap(), Serializers.bytes(), Serializers.bytes())
                .setAll(credentials)
                .build()) {
            producer.send(letter.toRecord(topic)).join();
        }
    }
}
