package io.keelson.compatibility;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.TaskMetadata;
import org.apache.kafka.streams.ThreadMetadata;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StandbyUpdateListener;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.QueryableStoreTypes;

/**
 * The application of {@link StreamsTest}. It reads "purchases" (customer to item) and "customers" (customer to name),
 * and reports its tasks and stores on standard output.
 *
 * <p>Arguments: the bootstrap servers, the state folder, and the item at which it hangs in mid-transaction.
 */
final class Shop {
    static final String COUNTS = "counts";
    static final Duration WINDOW = Duration.ofMinutes(1);

    private Shop() {}

    public static void main(String[] arguments) throws InterruptedException {
        Properties settings = new Properties();
        settings.putAll(Clients.parse(
                "application.id=shop",
                "bootstrap.servers=" + arguments[0],
                "state.dir=" + arguments[1],
                "processing.guarantee=exactly_once_v2",
                "num.standby.replicas=1",
                "default.key.serde=" + Serdes.StringSerde.class.getName(),
                "default.value.serde=" + Serdes.StringSerde.class.getName(),
                // Without a cache every update is an output record, so none can go missing or repeat unseen.
                "statestore.cache.max.bytes=0",
                "repartition.purge.interval.ms=500",
                "consumer.session.timeout.ms=6000",
                "consumer.heartbeat.interval.ms=200"));
        KafkaStreams streams = new KafkaStreams(topology(arguments[2]), settings);
        streams.setStandbyUpdateListener(new StandbyReport());
        streams.start();

        String reported = "";
        while (!streams.state().hasCompletedShutdown()) {
            String status = status(streams);
            if (!status.equals(reported)) {
                System.out.println(status);
                reported = status;
            }
            Thread.sleep(50);
        }
    }

    private static Topology topology(String fatalItem) {
        StreamsBuilder builder = new StreamsBuilder();
        KStream<String, String> purchases = builder.stream("purchases");
        KTable<String, String> customers = builder.table("customers", Materialized.as("names"));

        KStream<String, String> receipts = purchases.join(customers, (item, name) -> name + " bought " + item);
        receipts.to("receipts");
        receipts.filter((customer, receipt) -> receipt.endsWith(fatalItem)).foreach((customer, receipt) -> hang());

        purchases
                .groupBy((customer, item) -> item, Grouped.as("by-item"))
                .count(Materialized.as(COUNTS))
                .toStream()
                .mapValues(count -> Long.toString(count))
                .to("item-counts");

        purchases
                .groupByKey()
                .windowedBy(TimeWindows.ofSizeAndGrace(WINDOW, Duration.ofHours(1)))
                .reduce((basket, item) -> basket + "," + item, Materialized.as("baskets"))
                .toStream(
                        (window, basket) -> window.key() + "@" + window.window().start())
                .to("baskets");
        return builder.build();
    }

    private static void hang() {
        System.out.println("hanging");
        while (true) {
            LockSupport.park();
        }
    }

    /** Such as "RUNNING active=[0_1, 1_0] standby=[0_0, 1_1] counts={tea=3}". */
    private static String status(KafkaStreams streams) {
        KafkaStreams.State state = streams.state();
        if (state != KafkaStreams.State.RUNNING) {
            return state.name();
        }
        ThreadMetadata thread = streams.metadataForLocalThreads().iterator().next();
        Map<String, Long> counts = new TreeMap<>();
        try (KeyValueIterator<String, Long> all = streams.store(
                        StoreQueryParameters.fromNameAndType(COUNTS, QueryableStoreTypes.<String, Long>keyValueStore()))
                .all()) {
            all.forEachRemaining(count -> counts.put(count.key, count.value));
        } catch (InvalidStateStoreException moving) {
            return "MOVING";
        }
        return "RUNNING active=%s standby=%s counts=%s"
                .formatted(ids(thread.activeTasks()), ids(thread.standbyTasks()), counts);
    }

    private static List<TaskId> ids(Set<TaskMetadata> tasks) {
        return tasks.stream().map(TaskMetadata::taskId).sorted().toList();
    }

    private static final class StandbyReport implements StandbyUpdateListener {
        @Override
        public void onUpdateStart(TopicPartition changelog, String store, long startOffset) {}

        @Override
        public void onBatchLoaded(
                TopicPartition changelog, String store, TaskId task, long lastOffset, long size, long endOffset) {
            System.out.println("standby " + store + " loaded up to " + lastOffset);
        }

        @Override
        public void onUpdateSuspended(
                TopicPartition changelog, String store, long storeOffset, long endOffset, SuspendReason reason) {
            System.out.println("standby " + store + " " + reason + " at " + storeOffset);
        }
    }
}
