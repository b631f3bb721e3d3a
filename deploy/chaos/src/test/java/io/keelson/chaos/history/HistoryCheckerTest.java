package io.keelson.chaos.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.chaos.history.Anomaly.Kind;
import io.keelson.client.TopicPartition;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class HistoryCheckerTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    private static final int VALUE_BYTES = 20;
    private static final Content KEYLESS = new Content(Content.NO_KEY, VALUE_BYTES);

    private final History history = new History();
    private final Writes writes = history.writes();

    @Test
    void aCleanHistoryPassesWhateverBecameOfItsUnknownWrites() {
        int first = committedAt(0);
        int landedLate = unknown();
        unknown();
        refused();
        int forgottenOffset = committedSomewhere();
        int last = committedAt(3);
        Witness reader = reader(first, forgottenOffset);
        reader.seek(1);
        show(reader, 1, forgottenOffset, landedLate, last);
        replica(1, first, forgottenOffset, landedLate, last);
        replica(2, first, forgottenOffset, landedLate, last);

        assertThat(HistoryChecker.check(history).examples()).isEmpty();
        assertThat(writes.count(Outcome.COMMITTED)).isEqualTo(3);
        assertThat(writes.count(Outcome.UNKNOWN)).isEqualTo(2);
        assertThat(history.recordsRead()).isEqualTo(5);
    }

    @Test
    void anAcknowledgedWriteThatOneReplicaLacksIsLost() {
        int kept = committedAt(0);
        replica(1, kept, committedAt(1));
        replica(2, kept);

        assertFound("lost: orders-0 offset 1: write 1 of w was acknowledged, but is absent from node 2");
    }

    @Test
    void aWriteAcknowledgedWithoutAnOffsetCanBeLost() {
        committedSomewhere();
        replica(1);

        assertFound("lost: orders-0: write 0 of w was acknowledged, but is absent from every replica");
    }

    @Test
    void anUnknownWriteThatWasReadMustStay() {
        reader(unknown());

        assertFound("lost: orders-0 offset 0: write 0 of w was read, but is absent from every replica");
    }

    @Test
    void oneValueAtTwoOffsetsIsADuplicate() {
        int write = committedAt(0);
        replica(1, write, committedAt(1), write);

        assertFound("duplicate: orders-0 offset 2: node 1 has write 0 of w, which node 1 has at offset 0");
    }

    @Test
    void replicasMustAgreeOnEachOffset() {
        replica(1, unknown());
        replica(2, unknown());

        assertFound("inconsistent offset: orders-0 offset 0: node 1 has write 0 of w, but node 2 has write 1 of w");
    }

    @Test
    void twoAcknowledgementsOfOneOffsetAreInconsistent() {
        replica(1, committedAt(0));
        committedAt(0);

        assertThat(kinds()).containsExactly(Kind.LOST, Kind.INCONSISTENT_OFFSET);
    }

    @Test
    void aReaderMustAgreeWithTheReplicas() {
        replica(1, unknown());
        reader(unknown());

        assertThat(kinds()).containsExactly(Kind.LOST, Kind.INCONSISTENT_OFFSET);
    }

    @Test
    void aReaderMustSeeTheSameValueAfterASeek() {
        int write = unknown();
        replica(1, write);
        Witness reader = reader(write);
        reader.seek(0);
        show(reader, 0, unknown());

        assertFound("inconsistent offset: orders-0 offset 0: r saw write 0 of w, and later write 1 of w");
    }

    @Test
    void aRefusedWriteMustBeAbsent() {
        replica(1, refused());

        assertFound("refused but present: orders-0 offset 0: node 1 has write 0 of w, which was reported as"
                + " not written");
    }

    @Test
    void changedInventedAndMisplacedValuesWereNeverSent() {
        byte[] changed = Values.of(unknown(), VALUE_BYTES);
        changed[VALUE_BYTES - 1] ^= 1;
        int elsewhere = writes.send("w", new TopicPartition("orders", 1), KEYLESS, 0);
        writes.unknown(elsewhere);
        replica(1, 77, elsewhere).saw(2, null, changed, null);

        assertThat(HistoryChecker.check(history).counts()).isEqualTo(Map.of(Kind.NEVER_SENT, 3L));
    }

    @Test
    void oneWritersWritesMustKeepTheirOrder() {
        int first = committedAt(1);
        replica(1, committedAt(0), first);

        assertFound("reordered: orders-0 offset 1: write 0 of w stands after the later write 1, at offset 0");
    }

    @Test
    void differentWritersMayOvertakeEachOther() {
        int first = committedAt(1);
        int second = writes.send("other", ORDERS, KEYLESS, 0);
        writes.committed(second, OptionalLong.of(0));
        replica(1, second, first);

        assertThat(HistoryChecker.check(history).isClean()).isTrue();
    }

    @Test
    void aJumpForwardIsASkip() {
        replica(1, committedAt(0), committedAt(1), committedAt(2));
        show(reader(0), 2, 2);

        assertFound("skip: orders-0: r went to offset 2 when 1 was next");
    }

    @Test
    void aJumpBackWithoutASeekIsARewind() {
        replica(1, committedAt(0), committedAt(1));
        show(reader(0, 1), 1, 1);

        assertFound("rewind: orders-0: r went to offset 1 when 2 was next");
    }

    @Test
    void unfinishedReadersAndSendsAreStuck() {
        replica(1, committedAt(0), committedAt(1));
        reader(0);
        writes.send("w", ORDERS, KEYLESS, 0);
        history.report(Kind.STUCK, "no leader");

        assertFound(
                "stuck: no leader",
                "stuck: orders-0 offset 1: r got no further, although offset 1 was acknowledged",
                "stuck: 1 sends never ended");
    }

    @Test
    void aFloodOfAnomaliesIsCountedButNotKept() {
        IntStream.range(0, 10_000).forEach(this::committedAt);
        replica(1);

        Findings findings = HistoryChecker.check(history);

        assertThat(findings.counts()).isEqualTo(Map.of(Kind.LOST, 10_000L));
        assertThat(findings.examples()).hasSize(Findings.MAX_EXAMPLES_PER_KIND);
    }

    private int committedAt(long offset) {
        int write = writes.send("w", ORDERS, KEYLESS, 0);
        writes.committed(write, OptionalLong.of(offset));
        return write;
    }

    private int committedSomewhere() {
        int write = writes.send("w", ORDERS, KEYLESS, 0);
        writes.committed(write, OptionalLong.empty());
        return write;
    }

    private int unknown() {
        int write = writes.send("w", ORDERS, KEYLESS, 0);
        writes.unknown(write);
        return write;
    }

    private int refused() {
        int write = writes.send("w", ORDERS, KEYLESS, 0);
        writes.refused(write);
        return write;
    }

    private Witness reader(int... seen) {
        return show(history.addReader("r", ORDERS), 0, seen);
    }

    private Witness replica(int nodeId, int... held) {
        return show(history.addReplica(nodeId, ORDERS), 0, held);
    }

    private static Witness show(Witness witness, long firstOffset, int... seen) {
        for (int i = 0; i < seen.length; i++) {
            witness.saw(firstOffset + i, null, Values.of(seen[i], VALUE_BYTES), null);
        }
        return witness;
    }

    private Set<Kind> kinds() {
        return HistoryChecker.check(history).counts().keySet();
    }

    private void assertFound(String... anomalies) {
        assertThat(HistoryChecker.check(history).examples())
                .map(Anomaly::toString)
                .containsExactly(anomalies);
    }
}
