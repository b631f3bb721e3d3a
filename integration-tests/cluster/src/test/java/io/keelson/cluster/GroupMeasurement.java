package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.client.Consumer;
import io.keelson.client.NewTopic;
import io.keelson.client.OffsetAndMetadata;
import io.keelson.client.Position;
import io.keelson.client.RebalanceListener;
import io.keelson.client.TopicPartition;
import io.keelson.client.WakeupException;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** How soon a group settles, and how soon another node takes over from its coordinator. See docs/performance.md. */
@Timeout(value = 20, unit = TimeUnit.MINUTES)
class GroupMeasurement {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private static final int PARTITIONS = 100;
    private static final int COMMITS = 1_000_000;

    private static Cluster cluster;

    @BeforeAll
    static void startCluster() throws IOException {
        // With compaction held off, a new coordinator has to read every commit.
        Map<String, String> settings =
                Map.of("log.cleaner.backoff.ms", "3600000", "auto.leader.rebalance.enable", "false");
        cluster = Cluster.configure(SANDBOX, 3, settings, Cluster.FULL_SPEED).startAll();
        cluster.create(NewTopic.named("wide").withPartitions(PARTITIONS));
    }

    @AfterAll
    static void stopCluster() {
        cluster.close();
    }

    @Test
    void joinAndLeave() {
        try (Poller first = new Poller();
                Poller second = new Poller()) {
            awaitShared(first, second);
            for (int round = 0; round < 5; round++) {
                long startNanos = System.nanoTime();
                Poller third = new Poller();
                awaitShared(first, second, third);
                long joinedNanos = System.nanoTime();
                third.close();
                awaitShared(first, second);
                System.out.printf(
                        "A join settled in %.0f ms, and a leave in %.0f ms%n",
                        (joinedNanos - startNanos) / 1e6, (System.nanoTime() - joinedNanos) / 1e6);
            }
        }
    }

    @Test
    void takeOver() {
        try (Consumer<String, String> consumer =
                cluster.consumer().groupId("long").enableAutoCommit(false).build()) {
            List<TopicPartition> partitions = IntStream.range(0, PARTITIONS)
                    .mapToObj(index -> new TopicPartition("wide", index))
                    .toList();
            consumer.assign(partitions);
            for (int offset = 1; offset <= COMMITS / PARTITIONS; offset++) {
                OffsetAndMetadata next = OffsetAndMetadata.of(Position.at(offset));
                consumer.commitSync(
                        partitions.stream().collect(Collectors.toMap(partition -> partition, partition -> next)));
            }
            for (int round = 0; round < 3; round++) {
                int coordinator = cluster.admin().listGroups().stream()
                        .filter(group -> group.groupId().equals("long"))
                        .findFirst()
                        .orElseThrow()
                        .coordinator();
                long startNanos = System.nanoTime();
                cluster.kill(coordinator);
                Map<TopicPartition, OffsetAndMetadata> committed = consumer.committed(partitions);
                System.out.printf(
                        "With %,d offsets committed, the next coordinator answered %.0f ms after the kill%n",
                        COMMITS, (System.nanoTime() - startNanos) / 1e6);
                assertThat(committed.values())
                        .hasSize(PARTITIONS)
                        .allMatch(offset -> offset.offset() == COMMITS / PARTITIONS);
                cluster.startAll();
            }
        }
    }

    private static void awaitShared(Poller... members) {
        Sandbox.await("an even share each")
                .pollInterval(Duration.ofMillis(1))
                .until(() -> Stream.of(members).allMatch(member -> member.owned.size() >= PARTITIONS / members.length)
                        && Stream.of(members)
                                        .mapToInt(member -> member.owned.size())
                                        .sum()
                                == PARTITIONS);
    }

    /** A consumer that polls on a thread of its own. */
    private static final class Poller implements RebalanceListener, AutoCloseable {
        private final Set<TopicPartition> owned = ConcurrentHashMap.newKeySet();
        private final Consumer<String, String> consumer =
                cluster.consumer().groupId("shared").build();
        private final CompletableFuture<Void> polling =
                CompletableFuture.runAsync(this::poll, task -> new Thread(task).start());

        @Override
        public void onPartitionsAssigned(Set<TopicPartition> partitions) {
            owned.addAll(partitions);
        }

        @Override
        public void onPartitionsRevoked(Set<TopicPartition> partitions) {
            owned.removeAll(partitions);
        }

        @Override
        public void close() {
            consumer.wakeup();
            assertThatThrownBy(polling::join).hasCauseInstanceOf(WakeupException.class);
        }

        private void poll() {
            try (consumer) {
                consumer.subscribe(List.of("wide"), this);
                while (true) {
                    consumer.poll(Duration.ofSeconds(1));
                }
            }
        }
    }
}
