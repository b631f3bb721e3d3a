package io.keelson.log;

import static io.keelson.log.LoneLeader.PAD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.batch.RecordBatch;
import io.keelson.log.disk.DamageException;
import io.keelson.replication.log.Admission;
import io.keelson.replication.log.LogFault;
import io.keelson.replication.log.Sequencing;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Recovery, salvage and offline reading of a log that has a manifest. */
class CleanedLogDamageTest {
    private static final List<String> RECORDS = List.of("2:b=1", "3:c=1", "5:d=1", "6:a=2", "7:e=2");

    private final TestNode node = new TestNode(1);

    @Test
    void aSalvageKeepsTheStartAndLosesOnlyTheBatchThatWasHit() throws IOException {
        cleanAndStop();
        node.disk.flipBit(node.files(".log").get(1), 100, 0);

        assertThat(salvage().lost()).containsExactly(new Salvage.Range(3, 4));
        LoneLeader salvaged = adopt();
        assertThat(salvaged.log.startOffset()).isEqualTo(2);
        assertThat(salvaged.records()).containsExactly("2:b=1", "5:d=1", "6:a=2", "7:e=2");

        salvaged.write("b=2");
        salvaged.compact();
        assertThat(salvaged.records()).containsExactly("5:d=1", "6:a=2", "7:e=2", "8:b=2");
        assertThat(node.batchesOf(salvaged.log)).filteredOn(RecordBatch::isLoss).hasSize(1);
    }

    @Test
    void aSalvageRemembersAProducerWhoseBatchesAreGoneAndTheTombstonesThatWere() throws IOException {
        LoneLeader leader = LoneLeader.start(node, "cleanup.policy=compact", "delete.retention.ms=0");
        RecordBatch sent = Keyed.batch("a=1").withProducer(7, (short) 0, 0);
        leader.write(sent);
        leader.write("a=", "b=1");
        Admission repeat = leader.log.producers().admit(sent, Sequencing.CONTINUOUS, 10, 0);
        leader.compact();
        leader.review();
        node.stop();
        node.files(".log").forEach(node.disk::lose);
        salvage();

        LoneLeader salvaged = adopt();
        assertThat(salvaged.log.producers().admit(sent, Sequencing.CONTINUOUS, 10, 0))
                .isEqualTo(repeat);
        assertThat(salvaged.cleanup.tombstoneEndOffset()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aManifestThatIsMissingOrWrongIsDamageAndItsSalvageLosesNoRecord(boolean isMissing) throws IOException {
        cleanAndStop();
        if (isMissing) {
            node.disk.lose(manifest());
        } else {
            node.disk.flipBit(manifest(), 20, 0);
        }
        assertThat(node.start().failToOpen().kind()).isEqualTo(LogFault.Kind.DAMAGED);
        node.stop();

        assertThat(salvage().lost()).isEmpty();
        assertThat(adopt().records()).isEqualTo(RECORDS);
    }

    @Test
    void rewrittenSegmentsAreNotTakenForLeftoversWhenTheManifestAndTheCheckpointAreBothLost() {
        LoneLeader leader = LoneLeader.start(node, "cleanup.policy=compact");
        leader.write("a=1", "a=2");
        leader.compact();
        node.stop();
        node.disk.lose(manifest());
        node.disk.lose(TestNode.DATA.resolve("checkpoint"));

        assertThat(node.start().failToOpen().description()).contains("manifest is missing");
        assertThat(node.files(".1.log")).hasSize(1);
    }

    @Test
    void aFirstSegmentThatIsLostWithTheManifestIsReportedAsLost() throws IOException {
        LoneLeader leader = LoneLeader.start(node, "cleanup.policy=compact");
        leader.write("a=1" + PAD, "b=1" + PAD, "b=2");
        leader.compact();
        node.stop();
        node.disk.lose(manifest());
        node.disk.lose(node.files(".log").get(0));

        assertThat(salvage().lost()).containsExactly(new Salvage.Range(0, 1));
    }

    @Test
    void aSalvageWithNoManifestMakesOneLogOfWhateverASwapLeftBehind() throws IOException {
        boolean wasStopped = true;
        for (int steps = 1; wasStopped; steps++) {
            TestNode fresh = new TestNode(steps);
            LoneLeader leader = LoneLeader.start(fresh, "cleanup.policy=compact");
            leader.write("a=1" + PAD, "b=1" + PAD, "c=1", "d=1" + PAD, "b=2", "a=");
            fresh.checkpoint();
            leader.orderCompaction();
            for (int i = 0; i < steps; i++) {
                wasStopped = fresh.step();
            }
            fresh.disk.kill();
            if (!fresh.files(".1.log").isEmpty()) {
                fresh.files("manifest").forEach(fresh.disk::lose);
                assertThat(salvage(fresh).lost()).isEmpty();
                assertThat(Keyed.tableOf(adopt(fresh).entries()))
                        .containsOnlyKeys("b", "c", "d")
                        .containsEntry("b", "2");
            }
        }
    }

    @Test
    void aStoredLogIsReadWithoutAWriteAndShowsDamage() throws IOException {
        cleanAndStop();
        long operations = node.disk.operations();
        try (StoredLog stored = StoredLog.open(node.disk, node.logFolder())) {
            List<RecordBatch> batches = new ArrayList<>();
            for (int i = 0; i < stored.segments().size(); i++) {
                stored.forEachBatch(i, batches::add);
            }
            assertThat(List.of(stored.startOffset(), stored.compactedEndOffset(), stored.endOffset()))
                    .containsExactly(2L, 7L, 8L);
            assertThat(Keyed.entriesOf(batches)).map(Keyed.Entry::offset).endsWith(2L, 3L, 5L, 6L, 7L);

            node.disk.flipBit(stored.segments().get(1).file(), 100, 0);
            assertThatThrownBy(() -> stored.forEachBatch(1, batches::add)).isInstanceOf(DamageException.class);
        }
        assertThat(node.disk.operations()).isEqualTo(operations);
        assertThat(node.disk.openFiles()).isZero();
    }

    /** Leaves {@link #RECORDS}, the last of them above the floor. */
    private void cleanAndStop() {
        LoneLeader leader = LoneLeader.start(node, "cleanup.policy=compact,delete");
        leader.write("z=1" + PAD, "y=1" + PAD, "b=1", "c=1" + PAD, "a=1", "d=1" + PAD, "a=2");
        leader.orderTrim(2);
        leader.compact();
        leader.write("e=2");
        assertThat(leader.records()).isEqualTo(RECORDS);
        node.stop();
    }

    private Path manifest() {
        return node.logFolder().resolve("manifest");
    }

    private Salvage.Outcome salvage() throws IOException {
        return salvage(node);
    }

    private static Salvage.Outcome salvage(TestNode node) throws IOException {
        try (Salvage salvage = new Salvage(node.disk, TestNode.DATA, 1)) {
            return salvage.rebuild("orders", 0, node.loop.wallClockMillis());
        }
    }

    private LoneLeader adopt() {
        return adopt(node);
    }

    private static LoneLeader adopt(TestNode node) {
        assertThat(node.start().failToOpen().kind()).isEqualTo(LogFault.Kind.SALVAGED);
        node.setAside();
        return new LoneLeader(node, TestNode.ORDERS);
    }
}
