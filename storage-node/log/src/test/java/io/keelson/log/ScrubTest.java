package io.keelson.log;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.batch.Batches;
import io.keelson.replication.log.LogFault;
import io.keelson.settings.Settings;
import java.nio.file.Path;
import java.util.Collections;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScrubTest {
    /** Two of these fill a small segment. */
    private static final String HALF = "x".repeat(400);

    private final TestNode node = new TestNode(1);

    @BeforeEach
    void scrubOften() {
        node.nodeSettings.put("log.scrub.interval.ms", "200");
        node.topicSettings = TestNode.topic("segment.bytes", 1024);
    }

    @Test
    void aPassReadsEveryBatchOfEveryLogAndWritesNothing() {
        writeThreeSegments();
        node.write(node.open(TestNode.name("other", 3)), "a");
        node.open(TestNode.name("empty", 0));
        long operations = node.disk.operations();
        node.run(500);

        assertThat(node.count("log.scrub.passes")).isEqualTo(1);
        assertThat(node.count("log.scrub.bytes")).isEqualTo(node.count("log.written.bytes"));
        assertThat(node.disk.operations()).isEqualTo(operations);
        assertThat(node.heard.faults).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"record", "offset", "epoch", "cut", "deleted", "last deleted"})
    void damageThatNobodyReadsIsFound(String harm) {
        writeThreeSegments();
        Path segment = node.files(".log").get(harm.startsWith("last") ? 2 : 1);
        switch (harm) {
            case "record" -> node.disk.flipBit(segment, 700, 0);
            case "offset" -> node.disk.flipBit(segment, 7, 0);
            case "epoch" -> node.disk.flipBit(segment, 15, 0);
            case "cut" -> node.disk.cut(segment, node.disk.sizeOf(segment) / 2);
            default -> node.disk.lose(segment);
        }
        node.run(1000);

        assertThat(node.heard.faults).hasSize(1);
        assertThat(node.heard.faults.get(0).kind()).isEqualTo(LogFault.Kind.DAMAGED);
        assertThat(node.heard.faults.get(0).description()).contains("orders-0", segment.toString(), "offset");
        assertThat(node.count("log.scrub.passes")).as("passes, which go on").isGreaterThan(1);
    }

    @Test
    void theEpochsAndTheNewestSnapshotAreWrittenAgain() {
        writeThreeSegments();
        node.stop();
        node.start().open();
        node.disk.flipBit(node.files("epochs").get(0), 12, 0);
        node.disk.flipBit(node.files(".snapshot").get(2), 12, 0);
        node.run(1000);

        assertThat(node.count("log.scrub.bad.side.files")).isEqualTo(2);
        assertThat(node.offsetsOf(".snapshot")).containsExactly(2L, 4L, 6L);
        assertThat(node.heard.faults).isEmpty();
    }

    @Test
    void anOlderSnapshotIsReportedUntilAStartRebuildsIt() {
        writeThreeSegments();
        node.disk.flipBit(node.files(".snapshot").get(0), 12, 0);
        node.run(500);
        assertThat(node.count("log.scrub.bad.side.files")).isEqualTo(1);

        node.killAndRestart();
        node.open();
        node.run(500);
        assertThat(node.count("log.scrub.bad.side.files")).isZero();
    }

    @Test
    void aSlowPassKeepsToItsRateAndOutlastsRestarts() {
        node.topicSettings = Settings.NONE;
        node.nodeSettings.put("log.scrub.bytes.per.second", "100000");
        node.write(
                node.start().open(),
                Collections.nCopies(30, "x".repeat(100_000)).toArray(String[]::new));
        node.stop();
        node.disk.flipBit(node.files(".log").get(0), 2_950_000, 0);
        int runs = 0;
        for (; runs < 10 && node.heard.faults.isEmpty(); runs++) {
            node.killAndRestart();
            node.open();
            node.run(8000);
            assertThat(node.count("log.scrub.bytes")).isLessThan(1_100_000);
        }

        assertThat(node.heard.faults).hasSize(1);
        assertThat(runs).isGreaterThan(2);
    }

    @Test
    void restartsDoNotPutThePassOff() {
        node.nodeSettings.put("log.scrub.interval.ms", "60000");
        writeThreeSegments();
        node.run(6000);
        node.killAndRestart();
        node.loop.freeze(62_000);
        node.open();
        node.run(6000);

        assertThat(node.count("log.scrub.passes")).isEqualTo(1);
    }

    @Test
    void aScrubIsHarmlessBesideAppendsTruncationsDeletionsAndAClose() {
        for (int seed = 0; seed < 100; seed++) {
            TestNode busy = new TestNode(seed);
            busy.nodeSettings.put("log.scrub.interval.ms", "1");
            busy.topicSettings = node.topicSettings;
            PartitionLog log = busy.start().open();
            for (int turn = 0; turn < 100; turn++) {
                busy.loop.advance(1);
                switch (busy.random.nextInt(20)) {
                    case 0, 1 -> busy.truncate(log, busy.random.nextLong(log.endOffset() + 1));
                    case 2 -> {
                        busy.delete(TestNode.ORDERS);
                        log = busy.open();
                    }
                    case 3, 4, 5, 6, 7, 8 -> busy.append(log, turn / 10, Batches.of(HALF, "b"));
                    default -> busy.step();
                }
            }

            assertThat(busy.stop()).as("seed %d", seed).isTrue();
            assertThat(busy.count("log.scrub.passes")).isPositive();
            assertThat(busy.count("log.faults") + busy.count("log.scrub.bad.side.files"))
                    .isZero();
            assertThat(busy.disk.openFiles()).isZero();
        }
    }

    private void writeThreeSegments() {
        node.write(node.start().open(), HALF, HALF, HALF, HALF, HALF, HALF);
    }
}
