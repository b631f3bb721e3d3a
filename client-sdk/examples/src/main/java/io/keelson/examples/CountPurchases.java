package io.keelson.examples;

import io.keelson.client.Consumer;
import io.keelson.client.Deserializers;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Serializers;
import io.keelson.state.Codec;
import io.keelson.state.KeyValueStore;
import io.keelson.state.RebuildCause;
import io.keelson.state.RestoreListener;
import io.keelson.state.RestoreProgress;
import io.keelson.state.StatefulProcessor;
import io.keelson.state.Store;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Objects;

/**
 * Counts each customer's purchases in a store, and writes every new count to {@code purchase-counts}. The key of a
 * record in {@code purchases} is its customer. Kill it whenever you like: the counts stay exact.
 *
 * <p>Give it a folder for its files, and then the number of standbys if you run several.
 */
public final class CountPurchases {
    private static final Store<String, Long> COUNTS = Store.named("counts", Codec.strings(), Codec.longs());

    private CountPurchases() {}

    public static void main(String[] args) {
        String cluster = System.getenv().getOrDefault("KEELSON_BOOTSTRAP", "127.0.0.1:7400");
        StatefulProcessor processor = StatefulProcessor.builder(
                        Consumer.builder(cluster, Deserializers.strings(), Deserializers.strings())
                                .groupId("shop")
                                .sessionTimeout(Duration.ofSeconds(3)), // The others wait this long after a crash.
                        List.of("purchases"),
                        Producer.builder(cluster, Serializers.strings(), Serializers.strings())
                                .transactionTimeout(Duration.ofSeconds(5)))
                .store(COUNTS)
                .stateFolder(Path.of(args.length > 0 ? args[0] : "keelson-state"))
                .standbys(args.length > 1 ? Integer.parseInt(args[1]) : 0)
                .onRestore(new Report())
                .build((purchase, context) -> {
                    String customer = Objects.requireNonNullElse(purchase.key(), "anonymous");
                    KeyValueStore<String, Long> counts = context.store(COUNTS);
                    long count = counts.get(customer).orElse(0L) + 1;
                    counts.put(customer, count);
                    context.send(ProducerRecord.of("purchase-counts", customer, Long.toString(count)));
                });
        processor.run();
    }

    private static final class Report implements RestoreListener {
        @Override
        public void onRebuild(String store, int partition, RebuildCause cause) {
            System.out.printf("%s-%d starts from nothing: %s%n", store, partition, cause.explanation());
        }

        @Override
        public void onRestoreEnd(RestoreProgress done) {
            System.out.printf(
                    "restored %s-%d from offset %d with %d records%n",
                    done.store(), done.partition(), done.startOffset(), done.records());
        }

        @Override
        public void onStandbyCaughtUp(String store, int partition, long offset) {
            System.out.printf("standby %s-%d is at offset %d%n", store, partition, offset);
        }
    }
}
