package io.keelson.chaos.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.TopicPartition;
import java.util.Map;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

/** Each write here is acknowledged at the offset that is its number. */
class CleanupCheckTest {
    private static final TopicPartition ORDERS = new TopicPartition("orders", 0);
    private static final Map<String, String> COMPACTED =
            Map.of("cleanup.policy", "compact", "delete.retention.ms", "1000");

    private final History history = new History();
    private final Writes writes = history.writes();
    private long nowMillis = 1_000_000;

    @Test
    void replicasMayHaveCompactedToDifferentPoints() {
        allow(COMPACTED);
        commit(value(1), value(2), value(1), Content.tombstone(2), value(Content.NO_KEY));
        nowMillis += 1000;
        replica(1, 0, 0, 1, 2, 3, 4);
        replica(2, 0, 2, 3, 4);
        replica(3, 0, 2, 4);
        show(history.addReader("r", ORDERS), 0, 2, 4);

        assertFound();
    }

    @Test
    void aTombstoneThatIsGoneEverywhereIsCounted() {
        allow(COMPACTED);
        commit(value(1), Content.tombstone(1), Content.tombstone(2));
        nowMillis += 1000;
        replica(1, 0, 2);

        assertThat(HistoryChecker.check(history).removedTombstones()).isEqualTo(1);
    }

    @Test
    void aValueThatOutlastsItsTombstoneIsResurrected() {
        allow(COMPACTED);
        commit(value(1), Content.tombstone(1));
        nowMillis += 1000;
        replica(1, 0);
        replica(2, 0, 0);

        assertFound("resurrected: orders-0 offset 0: node 2 has write 0 of w as the last of key 1, and lacks write 1"
                + " of w at offset 1");
    }

    @Test
    void aKeyThatLosesItsLastValueHasVanishedAndAKeylessRecordIsLost() {
        allow(COMPACTED);
        commit(value(1), value(1), value(Content.NO_KEY));
        replica(1, 0);

        assertFound(
                "lost: orders-0 offset 2: write 2 of w was acknowledged, but is absent from every replica",
                "vanished: orders-0 offset 1: node 1 lacks write 1 of w, the last of key 1");
    }

    @Test
    void aTombstoneInDoubtExcusesAKeyOnlyIfEveryReplicaLacksIt() {
        allow(COMPACTED);
        commit(value(1));
        writes.unknown(writes.send("w", ORDERS, Content.tombstone(1), nowMillis));
        replica(1, 0);
        assertFound();

        replica(2, 0, 0);
        assertFound("vanished: orders-0 offset 0: node 1 lacks write 0 of w, the last of key 1");
    }

    @Test
    void aTombstoneMustStayForItsTime() {
        allow(COMPACTED);
        commit(value(1), Content.tombstone(1));
        nowMillis += 900;
        replica(1, 0);

        assertFound("deleted early: orders-0 offset 1: node 1 lacks write 1 of w, a tombstone that was not due");
    }

    @Test
    void aReaderMayNotPassOverALastValue() {
        allow(COMPACTED);
        commit(value(1), value(1), value(2));
        replica(1, 0, 1, 2);
        show(history.addReader("r", ORDERS), 2);

        assertFound("skip: orders-0 offset 1: r passed over write 1 of w, which compaction may not remove");
    }

    @Test
    void aTopicThatWasNeverCompactedKeepsEveryValue() {
        commit(value(1), value(1));
        replica(1, 0, 1);

        assertThat(HistoryChecker.check(history).counts()).containsOnlyKeys(Anomaly.Kind.LOST, Anomaly.Kind.SKIP);
    }

    @Test
    void whatCountsAsCompactedHasNoKeyTwice() {
        allow(COMPACTED);
        commit(value(1), value(1));
        Witness replica = history.addReplica(1, ORDERS);
        replica.sawMarks(0, 2, nowMillis);
        show(replica, 0, 1);

        assertFound("stuck: orders-0 offset 1: node 1 counts this as compacted, and has the same key at offset 0");
    }

    @Test
    void aValueUnderAnotherKeyWasNeverSent() {
        writes.unknown(writes.send("w", ORDERS, value(1), nowMillis));
        history.addReplica(1, ORDERS).saw(0, value(2).keyBytes(), value(1).valueOf(0), null);

        assertThat(HistoryChecker.check(history).counts()).containsOnlyKeys(Anomaly.Kind.NEVER_SENT);
    }

    @Test
    void aDeletionIsJudgedByWhenItWasFirstSeen() {
        allow(Map.of("cleanup.policy", "delete", "retention.ms", "1000"));
        commit(value(1));
        nowMillis += 500;
        commit(value(2), value(3));
        nowMillis += 500;
        history.deletions().saw("r", ORDERS, 2, nowMillis);
        nowMillis += 5000;
        replica(1, 3);

        assertFound("deleted early: orders-0 offset 1: write 1 of w was not due, but for r the log starts at offset 2");
    }

    @Test
    void sizeLetsARecordGoOnlyIfEnoughFollows() {
        allow(Map.of("cleanup.policy", "delete", "retention.bytes", "2000"));
        commit(value(1), value(2), value(3), value(4));
        replica(1, 2, 2, 3);
        assertFound();

        replica(2, 3, 3);
        assertThat(HistoryChecker.check(history).counts()).containsOnlyKeys(Anomaly.Kind.DELETED_EARLY);
    }

    @Test
    void aConfirmedTrimHoldsOnEveryReplicaAndExcusesNothingAfterIt() {
        allow(Map.of("cleanup.policy", "delete"));
        commit(value(1), value(2));
        history.allowances().allowTrim(ORDERS, 1);
        history.allowances().confirmTrim(ORDERS, 1);
        replica(1, 0, 0, 1);
        replica(2, 1);

        assertFound(
                "lost: orders-0 offset 1: write 1 of w was acknowledged, but is absent from node 2",
                "resurrected: orders-0 offset 0: node 1 starts here, although a trim to offset 1 was confirmed");
    }

    private static Content value(int key) {
        return new Content(key, 1000);
    }

    private void allow(Map<String, String> settings) {
        history.allowances().allow(ORDERS.topic(), settings);
    }

    private void commit(Content... contents) {
        for (Content content : contents) {
            int write = writes.send("w", ORDERS, content, nowMillis);
            writes.committed(write, OptionalLong.of(write));
        }
    }

    private void replica(int nodeId, long startOffset, int... held) {
        Witness replica = history.addReplica(nodeId, ORDERS);
        replica.sawMarks(startOffset, 0, nowMillis);
        show(replica, held);
    }

    private void show(Witness witness, int... seen) {
        for (int write : seen) {
            Content content = writes.contentOf(write);
            byte[] header =
                    content.isTombstone() ? content.headersOf(write).get(0).value() : null;
            witness.saw(write, content.keyBytes(), content.valueOf(write), header);
        }
    }

    private void assertFound(String... anomalies) {
        assertThat(HistoryChecker.check(history).examples())
                .map(Anomaly::toString)
                .containsExactly(anomalies);
    }
}
