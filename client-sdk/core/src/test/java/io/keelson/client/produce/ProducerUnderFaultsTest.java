package io.keelson.client.produce;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.FakeNode.Fate;
import io.keelson.client.FakePartition;
import io.keelson.client.NotWrittenException;
import io.keelson.client.OutcomeUnknownException;
import io.keelson.client.Stage;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Seeded runs of the producer among lost answers, refusals, late writes, elections, crashes, silence and timeouts. */
class ProducerUnderFaultsTest {
    private static final int SEEDS = 300;
    private static final int PARTITIONS = 2;
    private static final int RECORDS = 200;

    @Test
    void everyOutcomeIsTrueAndNothingIsRepeatedOrReordered() {
        Set<Class<?>> failuresSeen = new HashSet<>();
        for (int seed = 0; seed < SEEDS; seed++) {
            try {
                run(new Random(seed)).failures.values().forEach(failure -> failuresSeen.add(failure.getClass()));
            } catch (AssertionError | RuntimeException failed) {
                throw new AssertionError("With seed " + seed + ": " + failed, failed);
            }
        }
        assertThat(failuresSeen).containsExactlyInAnyOrder(NotWrittenException.class, OutcomeUnknownException.class);
    }

    private static Sender run(Random random) {
        Stage stage = new Stage();
        List<FakePartition> partitions =
                stage.cluster.create("orders", PARTITIONS).partitions();
        Sender sender = new Sender(
                stage,
                "batch.size=" + random.nextInt(120),
                "delivery.timeout.ms=" + (200 + random.nextInt(4000)),
                "request.timeout.ms=" + (100 + random.nextInt(1000)),
                "compression.type=" + (random.nextInt(4) == 0 ? "gzip" : "none"),
                "max.in.flight.requests.per.connection=" + (1 + random.nextInt(32)));
        double faultRate = random.nextDouble(0.3);
        stage.cluster.fate = batch ->
                random.nextDouble() < faultRate ? Fate.values()[random.nextInt(Fate.values().length)] : Fate.ANSWER;

        for (int i = 0; i < RECORDS; i++) {
            sender.offer(i % PARTITIONS, null, "" + i);
            stage.loop.advance(random.nextInt(4) == 0 ? random.nextInt(80) : 0);
            if (random.nextInt(15) == 0) {
                disturb(stage, partitions.get(random.nextInt(PARTITIONS)), random);
            }
        }
        sender.awaitOutcomes();

        stage.cluster.fate = batch -> Fate.ANSWER;
        partitions.forEach(partition -> stage.cluster.elect(partition, 1));
        stage.loop.advance(8000);
        for (int i = RECORDS; i < RECORDS + PARTITIONS; i++) {
            sender.offer(i % PARTITIONS, null, "" + i);
            sender.awaitOutcomes();
            assertThat(sender.receipts).as("a send after the faults have ended").containsKey("" + i);
        }

        assertThat(sender.reported).doesNotHaveDuplicates().hasSize(RECORDS + PARTITIONS);
        IntStream.range(0, PARTITIONS)
                .forEach(index -> verify(sender, index, partitions.get(index).values()));
        assertThat(stage.metrics.getGauges().get("producer.buffer.bytes").getValue())
                .isEqualTo(0L);
        return sender;
    }

    private static void disturb(Stage stage, FakePartition partition, Random random) {
        int node = 1 + random.nextInt(3);
        switch (random.nextInt(5)) {
            case 0 -> {
                stage.kill(node);
                stage.loop.schedule(random.nextInt(1000), () -> stage.start(node));
            }
            case 1 -> {
                stage.silence(node);
                stage.loop.schedule(random.nextInt(3000), stage.network::heal);
            }
            case 2 -> stage.cluster.elect(partition, null);
            default -> stage.cluster.elect(partition, node);
        }
    }

    private static void verify(Sender sender, int index, List<String> log) {
        Predicate<String> isHere = value -> Integer.parseInt(value) % PARTITIONS == index;
        assertThat(log).allMatch(isHere);
        assertThat(log.stream().map(Integer::valueOf).toList())
                .doesNotHaveDuplicates()
                .isSorted();
        assertThat(sender.reported.stream().filter(isHere).map(Integer::valueOf).toList())
                .isSorted();
        sender.receipts.keySet().stream().filter(isHere).forEach(value -> {
            assertThat(log).contains(value);
            sender.receipts
                    .get(value)
                    .offset()
                    .ifPresent(offset -> assertThat(log.get((int) offset)).isEqualTo(value));
        });
        assertThat(log).noneMatch(value -> sender.failures.get(value) instanceof NotWrittenException);
    }
}
