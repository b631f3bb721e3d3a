package io.keelson.examples;

import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.Deserializers;
import io.keelson.client.OffsetReset;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Serializers;
import java.time.Duration;
import java.util.List;

/**
 * Ships each order at least once, by committing after it has shipped. A crash between the two ships the order twice.
 *
 * <p>Give it {@code crash-after=ORDER} to have it die after it ships that one.
 */
public final class AtLeastOnce {
    private AtLeastOnce() {}

    public static void main(String[] args) {
        String cluster = System.getenv().getOrDefault("KEELSON_BOOTSTRAP", "127.0.0.1:7400");
        try (Consumer<String, String> consumer = Consumer.builder(
                                cluster, Deserializers.strings(), Deserializers.strings())
                        .groupId("at-least-once")
                        .enableAutoCommit(false)
                        .sessionTimeout(Duration.ofSeconds(3)) // The next run waits this long after a crash.
                        .autoOffsetReset(OffsetReset.EARLIEST)
                        .maxPollRecords(1) // A crash repeats the whole poll.
                        .build();
                Producer<String, String> producer = Producer.builder(
                                cluster, Serializers.strings(), Serializers.strings())
                        .build()) {
            consumer.subscribe(List.of("orders"));
            while (true) {
                for (ConsumerRecord<String, String> order : consumer.poll(Duration.ofSeconds(1))) {
                    // Wait for the receipt, or the commit could pass an order that was never shipped.
                    producer.send(ProducerRecord.of("shipped.at-least-once", order.value()))
                            .join();
                    System.out.println("shipped " + order.value());
                    if (List.of(args).contains("crash-after=" + order.value())) {
                        System.out.println("crashing");
                        Runtime.getRuntime().halt(9);
                    }
                    consumer.commitSync();
                }
            }
        }
    }
}
