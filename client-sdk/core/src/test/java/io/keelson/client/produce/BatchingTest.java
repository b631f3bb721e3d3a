package io.keelson.client.produce;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.batch.Compression;
import io.keelson.batch.RecordBatch;
import io.keelson.client.FakeCluster;
import io.keelson.client.FakePartition;
import io.keelson.client.NotWrittenException;
import io.keelson.client.Stage;
import io.keelson.model.KeyPlacement;
import io.keelson.model.Limits;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class BatchingTest {
    private final Stage stage = new Stage();
    private final FakeCluster cluster = stage.cluster;
    private final FakePartition orders =
            cluster.create("orders", 4).partitions().get(0);

    @Test
    void aBatchClosesWithTheRecordThatReachesTheSizeAndTheCountRestarts() {
        new Sender(stage, "linger.ms=1000")
                .send("a".repeat(5000), "b".repeat(7000), "c".repeat(4500), "d".repeat(5000));

        stage.loop.advance(999);
        assertThat(orders.log).extracting(RecordBatch::recordCount).containsExactly(3);

        stage.loop.advance(10);
        assertThat(orders.log).extracting(RecordBatch::recordCount).containsExactly(3, 1);
    }

    @Test
    void aFlushEndsTheLingerAndFollowsTheCallbacks() {
        Sender sender = new Sender(stage, "linger.ms=60000").send("a", "b");

        List<String> reportedFirst =
                stage.await(reply -> sender.core.flush(() -> reply.succeed(List.copyOf(sender.reported))));

        assertThat(reportedFirst).containsExactly("a", "b");
        assertThat(stage.loop.nowMillis()).isLessThan(100);
    }

    @Test
    void anUncompressedRecordThatIsOneByteTooLargeIsRefusedAtOnce() {
        cluster.maxMessageBytes = 1000;
        Sender sender = new Sender(stage).send("a", "b".repeat(930));

        assertThatThrownBy(() -> sender.send("c".repeat(931)))
                .isInstanceOf(NotWrittenException.class)
                .hasMessageContaining("max.message.bytes is 1000");
        sender.awaitOutcomes();
        assertThat(orders.log).extracting(RecordBatch::sizeBytes).containsExactly(69, 1000);
    }

    @ParameterizedTest
    @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
    void noBatchExceedsTheTopicsLimitAndAnOversizedRecordFailsAlone(Compression codec) {
        cluster.maxMessageBytes = 1000;
        Sender sender = new Sender(stage, "compression.type=" + codec);
        Random random = new Random(1);
        List<String> values = IntStream.range(0, 40)
                .mapToObj(i -> noise(random, i == 20 ? 3000 : 50 + random.nextInt(250)))
                .toList();

        sender.send(values.toArray(String[]::new)).awaitOutcomes();

        assertThat(sender.failures).containsOnlyKeys(values.get(20));
        assertThat(sender.failures.get(values.get(20)))
                .isInstanceOf(NotWrittenException.class)
                .hasMessageContaining("max.message.bytes is 1000");
        assertThat(sender.reported).isEqualTo(values);
        assertThat(orders.values()).hasSize(39).isEqualTo(List.copyOf(sender.receipts.keySet()));
        assertThat(orders.log).hasSizeLessThan(20).allMatch(batch -> batch.compression() == codec);
    }

    @Test
    void aLargeRecordIsAcceptedIfItCompressesBelowTheLimit() {
        cluster.maxMessageBytes = 1000;
        Sender sender = new Sender(stage, "compression.type=gzip").send("a".repeat(50_000));

        sender.awaitOutcomes();

        assertThat(sender.receipts).hasSize(1);
        assertThatThrownBy(() -> sender.send("a".repeat(Limits.MAX_INFLATED_BYTES)))
                .isInstanceOf(NotWrittenException.class)
                .hasMessageContaining("before compression");
    }

    @Test
    void memoryIsBoundedEvenForEmptyRecordsAndComesBack() {
        Sender sender = new Sender(stage, "buffer.memory=10000", "linger.ms=60000");
        int accepted = 0;
        while (sender.offer(0, null, "")) {
            accepted++;
        }
        assertThat(accepted).isBetween(100, 10_000 / Batch.RECORD_OVERHEAD_BYTES);
        assertThatThrownBy(() -> sender.send("a".repeat(10_000))).hasMessageContaining("buffer.memory is 10000");

        sender.core.requestRoom();

        assertThat(sender.awaitOutcomes()).isLessThan(100);
        assertThat(stage.metrics.getGauges().get("producer.buffer.bytes").getValue())
                .isEqualTo(0L);
    }

    @Test
    void keysGoWhereKafkaPutsThem() {
        Random random = new Random(1);
        for (int i = 0; i < 2000; i++) {
            byte[] key = new byte[i % 40];
            random.nextBytes(key);
            assertThat(KeyPlacement.partitionOf(key, 9973)).isEqualTo((Utils.murmur2(key) & Integer.MAX_VALUE) % 9973);
        }
        Sender sender = new Sender(stage);
        sender.offer(-1, new byte[] {7}, "keyed");
        sender.awaitOutcomes();
        assertThat(sender.receipts.get("keyed").partition().partition())
                .isEqualTo(KeyPlacement.partitionOf(new byte[] {7}, 4));
    }

    @Test
    void keylessRecordsStickForABatchAndAvoidPartitionsWithNoLeader() {
        cluster.elect(cluster.partition("orders", 2), null);
        Sender sender = new Sender(stage, "batch.size=350");

        IntStream.range(100, 118).forEach(i -> sender.offer(-1, null, i + "x".repeat(97)));
        sender.awaitOutcomes();

        assertThat(cluster.topics.get("orders").partitions())
                .extracting(partition -> partition.log.size())
                .containsExactly(2, 2, 0, 2);
        assertThat(cluster.received).allMatch(batch -> batch.recordCount() == 3);
    }

    @Test
    void aFrameHoldsAMegabyteOrOneBatch() {
        cluster.maxMessageBytes = 4 << 20;
        Sender sender = new Sender(stage);
        sender.send("first").awaitOutcomes();

        IntStream.range(0, 12).forEach(i -> sender.send(i + "x".repeat(i == 5 ? 2 << 20 : 300_000)));
        sender.awaitOutcomes();

        assertThat(cluster.nodes.get(1).frames)
                .anyMatch(frame -> frame.getBatchesCount() == 3)
                .allMatch(frame -> frame.getBatchesCount() == 1 || frame.getSerializedSize() <= 1 << 20);
    }

    private static String noise(Random random, int sizeBytes) {
        return random.ints(sizeBytes, 1, 128).mapToObj(Character::toString).collect(Collectors.joining());
    }
}
