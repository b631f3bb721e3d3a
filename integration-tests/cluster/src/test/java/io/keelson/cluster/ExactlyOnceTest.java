package io.keelson.cluster;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.client.ConsumerBuilder;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.ExactlyOnceLoop;
import io.keelson.client.NewTopic;
import io.keelson.client.OffsetReset;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.TopicPartition;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The exactly-once loop, and the examples. */
class ExactlyOnceTest extends WithTransactions {
    @Test
    void aLoopThatStallsLosesItsWorkToAnotherAndNothingIsDoubled() {
        TopicPartition input = cluster.create(NewTopic.named("stall.in"));
        TopicPartition output = cluster.create(NewTopic.named("stall.out"));
        cluster.write(input, "a", "b", "c");
        CompletableFuture<Void> stalled = new CompletableFuture<>();
        CompletableFuture<Void> resumed = new CompletableFuture<>();
        ExactlyOnceLoop sleeper = ExactlyOnceLoop.of(
                member("stall").maxPollInterval(Duration.ofSeconds(2)),
                List.of("stall.in"),
                cluster.producer(),
                (record, out) -> {
                    stalled.complete(null);
                    resumed.join();
                    out.send(ProducerRecord.of("stall.out", record.value()));
                });
        ExactlyOnceLoop heir = copying("stall", record -> {});
        try {
            CompletableFuture<Void> sleeping = run(sleeper);
            await("the stall").until(stalled::isDone);
            CompletableFuture<Void> inheriting = run(heir);
            assertCommitted(output, "a", "b", "c");
            heir.stop();
            inheriting.join();

            resumed.complete(null);
            cluster.write(input, "d");
            assertCommitted(output, "a", "b", "c", "d");
            sleeper.stop();
            sleeping.join();
        } finally {
            resumed.complete(null);
            sleeper.stop();
            heir.stop();
        }
    }

    @Test
    void aProcessorsExceptionEndsTheLoopAndTheNextGoesOnFromTheLastCommit() {
        TopicPartition input = cluster.create(NewTopic.named("throw.in"));
        TopicPartition output = cluster.create(NewTopic.named("throw.out"));
        cluster.write(input, "a", "b", "c");
        RuntimeException bug = new IllegalArgumentException("b");
        assertThatThrownBy(copying("throw", record -> {
                    if (record.value().equals("b")) {
                        throw bug;
                    }
                })::run)
                .isSameAs(bug);

        ExactlyOnceLoop next = copying("throw", record -> {});
        CompletableFuture<Void> running = run(next);
        try {
            assertCommitted(output, "a", "b", "c");
        } finally {
            next.stop();
        }
        running.join();
    }

    @Test
    void aLoopCommitsPastMarkersAndAbortedRecords() {
        TopicPartition input = cluster.create(NewTopic.named("gaps.in"));
        TopicPartition output = cluster.create(NewTopic.named("gaps.out"));
        ExactlyOnceLoop loop = copying("gaps", record -> {});
        CompletableFuture<Void> running = run(loop);
        try (Producer<String, String> producer = start(cluster.producer(), "gaps")) {
            write(producer, "kept", input);
            producer.commitTransaction();
            write(producer, "dropped", input);
            producer.abortTransaction();

            assertCommitted(output, "kept");
            await("no lag")
                    .untilAsserted(() -> assertThat(cluster.admin()
                                    .describeGroup("gaps")
                                    .partitions()
                                    .get(0)
                                    .committedOffset())
                            .hasValue(4));
        } finally {
            loop.stop();
        }
        running.join();
    }

    @Test
    void aLoopThatStartsAtTheEndAndFailsOnItsFirstRecordDoesNotSkipIt() {
        TopicPartition input = cluster.create(NewTopic.named("late.in"));
        TopicPartition output = cluster.create(NewTopic.named("late.out"));
        cluster.write(input, "before");
        List<String> seen = new CopyOnWriteArrayList<>();
        ConsumerBuilder<String, String> fromTheEnd = member("late").autoOffsetReset(OffsetReset.LATEST);
        CompletableFuture<Void> failing =
                run(ExactlyOnceLoop.of(fromTheEnd, List.of("late.in"), cluster.producer(), (record, out) -> {
                    seen.add(record.value());
                    throw new IllegalArgumentException("A bug");
                }));
        await("the failure").until(() -> {
            cluster.write(input, "at " + System.nanoTime());
            return failing.isDone();
        });

        ExactlyOnceLoop next = ExactlyOnceLoop.of(
                fromTheEnd,
                List.of("late.in"),
                cluster.producer(),
                (record, out) -> out.send(ProducerRecord.of("late.out", record.value())));
        CompletableFuture<Void> running = run(next);
        try {
            await("the record")
                    .untilAsserted(() -> assertThat(committed(output)).startsWith(seen.get(0)));
        } finally {
            next.stop();
        }
        running.join();
    }

    @Test
    void afterACrashTheExamplesLoseAnOrderRepeatOneAndDoNeither() {
        cluster.write(cluster.create(NewTopic.named("orders")), "1", "2", "3", "4", "5");
        TopicPartition atMost = cluster.create(NewTopic.named("shipped.at-most-once"));
        TopicPartition atLeast = cluster.create(NewTopic.named("shipped.at-least-once"));
        TopicPartition exactly = cluster.create(NewTopic.named("shipped.exactly-once"));

        // In this order, a crashed run's session ends while others run.
        cluster.example("AtMostOnce", "crash-after=2").exitsWith(9);
        cluster.example("AtLeastOnce", "crash-after=3").exitsWith(9);
        cluster.example("AtMostOnce", "crash-before=4").exitsWith(9);
        cluster.example("ExactlyOnce", "crash-after=3").exitsWith(9);
        List<Run> reruns = Stream.of("AtMostOnce", "AtLeastOnce", "ExactlyOnce")
                .map(cluster::example)
                .toList();
        try {
            reruns.forEach(rerun -> rerun.awaitOut("shipped 5"));
            assertCommitted(atMost, "1", "2", "3", "5");
            assertCommitted(atLeast, "1", "2", "3", "3", "4", "5");
            assertCommitted(exactly, "1", "2", "3", "4", "5");
            assertThat(cluster.values(exactly)).filteredOn("3"::equals).hasSizeGreaterThan(1);
        } finally {
            reruns.forEach(Run::kill);
        }
    }

    /** Copies NAME.in to NAME.out, and shows each record to the observer once its copy is in the log. */
    private static ExactlyOnceLoop copying(
            String name, java.util.function.Consumer<ConsumerRecord<String, String>> observer) {
        return ExactlyOnceLoop.of(member(name), List.of(name + ".in"), cluster.producer(), (record, output) -> {
            output.send(ProducerRecord.of(name + ".out", record.value())).join();
            observer.accept(record);
        });
    }

    private static CompletableFuture<Void> run(ExactlyOnceLoop loop) {
        return CompletableFuture.runAsync(loop::run, task -> new Thread(task).start());
    }
}
