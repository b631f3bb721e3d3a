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
 * Ships each order at most once, by committing before it ships. A crash between the two loses the order.
 *
 * <p>Give it {@code crash-before=ORDER} or {@code crash-after=ORDER} to have it die before or after it ships that one.
 */
public final class AtMostOnce {
    private AtMostOnce() {}

    public static void main(String[] args) {
        String cluster = System.getenv().getOrDefault("KEELSON_BOOTSTRAP", "127.0.0.1:7400");
        try (Consumer<String, String> consumer = Consumer.builder(
                                cluster, Deserializers.strings(), Deserializers.strings())
                        .groupId("at-most-once")
                        .enableAutoCommit(false)
                        .sessionTimeout(Duration.ofSeconds(3)) // The next run waits this long after a crash.
                        .autoOffsetReset(OffsetReset.EARLIEST)
                        .maxPollRecords(1) // A crash loses the rest of a poll.
                        .build();
                Producer<String, String> producer = Producer.builder(
                                cluster, Serializers.strings(), Serializers.strings())
                        .build()) {
            consumer.subscribe(List.of("orders"));
            while (true) {
                for (ConsumerRecord<String, String> order : consumer.poll(Duration.ofSeconds(1))) {
                    consumer.commitSync();
                    crashIfAsked(args, "crash-before=" + order.value());
                    producer.send(ProducerRecord.of("shipped.at-most-once", order.value()))
                            .join();
                    System.out.println("shipped " + order.value());
                    crashIfAsked(args, "crash-after=" + order.value());
                }
            }
        }
    }

    private static void crashIfAsked(String[] args, String point) {
        if (List.of(args).contains(point)) {
            System.out.println("crashing");
            Runtime.getRuntime().halt(9);
        }
    }
}
