package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.keelson.client.ConsumerRecord;
import io.keelson.client.IsolationLevel;
import io.keelson.client.NewTopic;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.TopicPartition;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The examples that keep state, as processes that are killed. */
@Tag("long")
class StateExamplesTest extends WithTransactions {
    private static final Pattern RESTORED =
            Pattern.compile("restored counts-\\d from offset (\\d+) with (\\d+) records");
    private static final Pattern STANDBY = Pattern.compile("standby counts-(\\d) is at offset [1-9]");
    private static final int CUSTOMERS = 2000;

    private final Map<String, Integer> purchases = new HashMap<>();

    @Test
    void countsStayExactWhenAnInstanceIsKilledAndAStandbyReplaysOnlyTheTail() throws Exception {
        cluster.create(NewTopic.named("purchases").withPartitions(2));
        TopicPartition counts = cluster.create(NewTopic.named("purchase-counts"));
        try (Producer<String, String> producer = cluster.producer().build()) {
            Run first = cluster.example("CountPurchases", SANDBOX.newFolder("first"), 0);
            IntStream.range(0, CUSTOMERS).forEach(customer -> buy(producer, customer));
            assertExact(counts);

            killInMidStream(first, producer, counts);
            Run second = cluster.example("CountPurchases", SANDBOX.newFolder("second"), 1);
            assertExact(counts);
            assertThat(second.out()).contains("counts-0 starts from nothing", "counts-1 starts from nothing");
            assertThat(restoresOf(second)
                            .mapToLong(found -> Long.parseLong(found.group(2)))
                            .sum())
                    .isGreaterThanOrEqualTo(CUSTOMERS);

            // It takes one partition over, and stays the standby of the other.
            Run third = cluster.example("CountPurchases", SANDBOX.newFolder("third"), 1)
                    .awaitOut("restored");
            String owned = third.out().replaceFirst("(?s).*restored counts-(\\d).*", "$1");
            await("a warm standby")
                    .until(() -> STANDBY.matcher(third.out())
                            .results()
                            .anyMatch(found -> !found.group(1).equals(owned)));

            killInMidStream(second, producer, counts);
            assertExact(counts);
            await("the takeover").until(() -> restoresOf(third).count() == 2);
            MatchResult takeover = restoresOf(third).toList().get(1);
            assertThat(Long.parseLong(takeover.group(1)))
                    .as("where the standby stood")
                    .isGreaterThan(CUSTOMERS / 3);
            assertThat(Long.parseLong(takeover.group(2)))
                    .as("the records that it replayed")
                    .isLessThan(CUSTOMERS / 20);
            third.kill();
        }
    }

    @Test
    void aPaymentThatIsSentAgainAfterACrashIsAppliedOnce() throws IOException {
        TopicPartition payments = cluster.create(NewTopic.named("payments"));
        TopicPartition balances = cluster.create(NewTopic.named("balances"));
        Path outbox = SANDBOX.newFolder("outbox");
        for (int number = 1; number <= 3; number++) {
            Files.writeString(outbox.resolve("p" + number), "ann " + 100 * number + "\n");
        }
        Run ledger = cluster.example("ApplyPayments", SANDBOX.newFolder("ledger"));

        cluster.example("OutboxRelay", outbox, "crash-sending=p2").exitsWith(9);
        cluster.example("OutboxRelay", outbox).succeeds();

        assertThat(cluster.values(payments)).containsExactly("p1 100", "p2 200", "p2 200", "p3 300");
        assertCommitted(balances, "100", "300", "600");
        assertThat(outbox).isEmptyDirectory();
        ledger.awaitOut("dropped a repeat of p2").kill();
    }

    private void buy(Producer<String, String> producer, int customer) {
        purchases.merge("c" + customer, 1, Integer::sum);
        producer.send(ProducerRecord.of("purchases", "c" + customer, "tea"));
    }

    /** Purchases go on before the kill and after it, and the kill comes when output has been seen to flow. */
    private void killInMidStream(Run instance, Producer<String, String> producer, TopicPartition counts) {
        Runnable buySome = () -> IntStream.range(0, 10).forEach(customer -> buy(producer, customer));
        long before = endOf(counts);
        await("more output").pollInterval(Duration.ofMillis(5)).until(() -> {
            buySome.run();
            return endOf(counts) > before + 200;
        });
        buySome.run();
        instance.kill();
        buySome.run();
    }

    /** Each customer's counts are 1, 2, 3 and so on, up to the number of purchases. */
    private void assertExact(TopicPartition counts) {
        Map<String, List<String>> expected = new HashMap<>();
        purchases.forEach((customer, total) -> expected.put(
                customer,
                IntStream.rangeClosed(1, total).mapToObj(String::valueOf).toList()));
        int total = purchases.values().stream().mapToInt(Integer::intValue).sum();
        await("all the counts")
                .pollInterval(Duration.ofMillis(300))
                .until(() -> committed(counts).size() >= total);
        assertThat(cluster.read(counts, IsolationLevel.READ_COMMITTED).stream()
                        .collect(Collectors.groupingBy(
                                ConsumerRecord::key, Collectors.mapping(ConsumerRecord::value, Collectors.toList()))))
                .isEqualTo(expected);
    }

    private static Stream<MatchResult> restoresOf(Run instance) {
        return RESTORED.matcher(instance.out()).results();
    }
}
