package io.keelson.compatibility;

import static io.keelson.cluster.Sandbox.await;
import static io.keelson.compatibility.Clients.READ_COMMITTED;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.cluster.Run;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Kafka Streams with {@code exactly_once_v2}, as two processes of {@link Shop}. */
class StreamsTest {
    private static final List<String> CUSTOMERS = List.of("ada", "bo", "cy", "di", "ed", "flo", "gus");
    private static final List<String> ITEMS = List.of("tea", "rye", "jam", "oil", "figs", "salt", "rice", "kale");
    private static final String FATAL_ITEM = "pufferfish";

    /** Recent, since a windowed store's changelog expires by its records' times. */
    private static final long OPENING_MILLIS =
            System.currentTimeMillis() - Duration.ofHours(1).toMillis();

    @RegisterExtension
    static final Testbed KEELSON = new Testbed();

    private final Clients clients = KEELSON.clients();
    private final Map<String, List<TopicPartition>> topics = new HashMap<>();
    private final Map<String, List<String>> receipts = new HashMap<>();
    private final Map<String, List<String>> itemCounts = new HashMap<>();
    private final Map<String, List<String>> baskets = new HashMap<>();
    private long nowMillis = OPENING_MILLIS;

    @Test
    void aStandbyTakesOverFromAnInstanceThatIsKilledInMidTransactionAndTheResultsAreExact() throws IOException {
        Stream.of("customers", "purchases", "receipts", "item-counts", "baskets")
                .forEach(topic -> topics.put(topic, clients.createTopic(topic, 2)));
        clients.writeRecords(CUSTOMERS.stream()
                .map(id -> new ProducerRecord<>("customers", null, OPENING_MILLIS, id, nameOf(id)))
                .toList());
        Run victim = start(FATAL_ITEM);
        Run survivor = start("nothing");
        for (Run instance : List.of(victim, survivor)) {
            awaitStatus(instance, "RUNNING active=\\[0_., 1_.] standby=\\[0_., 1_.] .*");
        }

        buy(ITEMS, 400);
        awaitExactResults();
        Stream.of("names", "baskets", Shop.COUNTS).forEach(store -> survivor.awaitOut("standby " + store + " loaded"));

        buy(List.of(FATAL_ITEM), CUSTOMERS.size());
        victim.awaitOut("hanging");
        await("the victim's last receipt is in the log").until(this::isFatalItemInBothPartitions);
        int outputBeforeTheKill = survivor.out().length();
        victim.kill();
        buy(ITEMS, 400);

        awaitExactResults();
        Map<String, Integer> totals = new TreeMap<>();
        itemCounts.forEach((item, counts) -> totals.put(item, counts.size()));
        awaitStatus(survivor, Pattern.quote("RUNNING active=[0_0, 0_1, 1_0, 1_1] standby=[] counts=" + totals));
        for (String store : List.of("names", "baskets", Shop.COUNTS)) {
            assertThat(survivor.out().substring(outputBeforeTheKill))
                    .containsPattern("standby " + store + " PROMOTED at [1-9]");
        }
        assertThat(clients.values(topics.get("receipts")))
                .as("the receipts, with those that were aborted")
                .hasSizeGreaterThan(
                        clients.values(topics.get("receipts"), READ_COMMITTED).size());
        await("Streams trims its repartition topic")
                .until(() -> clients
                        .offsets(List.of(new TopicPartition("shop-by-item-repartition", 0)), OffsetSpec.earliest())
                        .values()
                        .stream()
                        .allMatch(offset -> offset > 0));
    }

    private boolean isFatalItemInBothPartitions() {
        return clients.read(topics.get("receipts")).stream()
                        .filter(receipt -> receipt.value().endsWith(FATAL_ITEM))
                        .map(ConsumerRecord::partition)
                        .distinct()
                        .count()
                == 2;
    }

    private Run start(String fatalItem) throws IOException {
        return Programs.java(
                KEELSON.sandbox(),
                Shop.class.getName(),
                KEELSON.bootstrap(),
                KEELSON.sandbox().newFolder("state"),
                fatalItem);
    }

    private static void awaitStatus(Run instance, String pattern) {
        await("the status " + pattern)
                .failFast("the instance ended", () -> !instance.isAlive())
                .untilAsserted(() -> assertThat(instance.out()
                                .lines()
                                .filter(line -> line.matches("[A-Z].*"))
                                .reduce("", (earlier, later) -> later))
                        .matches(pattern));
    }

    /** Writes purchases a second apart, and works out each update that they must cause. */
    private void buy(List<String> items, int count) {
        List<ProducerRecord<String, String>> purchases = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            String customer = CUSTOMERS.get(i % CUSTOMERS.size());
            String item = items.get(i % items.size());
            nowMillis += 1000;
            purchases.add(new ProducerRecord<>("purchases", null, nowMillis, customer, item));

            updatesOf(receipts, customer).add(nameOf(customer) + " bought " + item);
            List<String> counts = updatesOf(itemCounts, item);
            counts.add(Integer.toString(counts.size() + 1));
            List<String> basket = updatesOf(baskets, customer + "@" + (nowMillis - nowMillis % Shop.WINDOW.toMillis()));
            basket.add(basket.isEmpty() ? item : basket.get(basket.size() - 1) + "," + item);
        }
        clients.writeRecords(purchases);
    }

    private void awaitExactResults() {
        Map.of("receipts", receipts, "item-counts", itemCounts, "baskets", baskets)
                .forEach((topic, expected) -> await("the exact " + topic)
                        .pollInterval(Duration.ofMillis(300))
                        .untilAsserted(() -> assertThat(committedUpdates(topic)).isEqualTo(expected)));
    }

    private Map<String, List<String>> committedUpdates(String topic) {
        return clients.read(topics.get(topic), READ_COMMITTED).stream()
                .collect(groupingBy(ConsumerRecord::key, mapping(ConsumerRecord::value, toList())));
    }

    private static List<String> updatesOf(Map<String, List<String>> updates, String key) {
        return updates.computeIfAbsent(key, first -> new ArrayList<>());
    }

    private static String nameOf(String customer) {
        return customer.toUpperCase(Locale.ROOT);
    }
}
