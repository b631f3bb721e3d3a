package io.keelson.examples;

import io.keelson.client.Consumer;
import io.keelson.client.Deserializers;
import io.keelson.client.ExactlyOnceLoop;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Receipt;
import io.keelson.client.Serializers;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * Ships each order exactly once, by committing the shipment and the offset in one transaction. After a crash it works
 * on an order again, and a {@code read_committed} consumer sees only the shipment that was committed.
 *
 * <p>Give it {@code crash-after=ORDER} to have it die after it ships that one.
 */
public final class ExactlyOnce {
    private ExactlyOnce() {}

    public static void main(String[] args) {
        String cluster = System.getenv().getOrDefault("KEELSON_BOOTSTRAP", "127.0.0.1:7400");
        ExactlyOnceLoop loop = ExactlyOnceLoop.of(
                Consumer.builder(cluster, Deserializers.strings(), Deserializers.strings())
                        .groupId("exactly-once")
                        .sessionTimeout(Duration.ofSeconds(3)), // The next run waits this long after a crash.
                List.of("orders"),
                // With a lasting id, the next run aborts a crashed one's transaction at once. Only one can run at a
                // time.
                Producer.builder(cluster, Serializers.strings(), Serializers.strings())
                        .transactionalId("shipper"),
                (order, output) -> {
                    CompletableFuture<Receipt> shipment =
                            output.send(ProducerRecord.of("shipped.exactly-once", order.value()));
                    System.out.println("shipped " + order.value());
                    if (List.of(args).contains("crash-after=" + order.value())) {
                        shipment.join(); // The worst moment: it is in the log, and its offset is not committed.
                        System.out.println("crashing");
                        Runtime.getRuntime().halt(9);
                    }
                });
        loop.run();
    }
}
