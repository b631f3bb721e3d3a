package io.keelson.log;

import io.keelson.batch.RecordBatch;
import io.keelson.proto.peer.v1.CleanupOrders;
import io.keelson.replication.log.Cleanup;
import io.keelson.settings.Settings;
import io.keelson.settings.TopicSettings;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Leads one log that has no other replica: it commits what is synced, and orders what the settings call for. */
final class LoneLeader {
    /** A value that makes a batch fill a segment of the least size. */
    static final String PAD = "x".repeat(600);

    final TestNode node;
    final PartitionLog log;
    final Cleanup cleanup;
    final CleanupOrders.Builder orders = CleanupOrders.newBuilder();

    LoneLeader(TestNode node, LogName name) {
        this.node = node;
        log = node.open(name);
        cleanup = log.cleanup();
        log.advanceHighWatermark(log.syncedEndOffset());
    }

    /** Starts the node, with a cleaner that is not throttled unless the test has said so, and the smallest segments. */
    static LoneLeader start(TestNode node, String... topicSettings) {
        node.nodeSettings.putIfAbsent("log.cleaner.io.max.bytes.per.second", String.valueOf(Long.MAX_VALUE));
        node.topicSettings = settings(topicSettings);
        return new LoneLeader(node.start(), TestNode.ORDERS);
    }

    static Settings settings(String... assignments) {
        Map<String, String> settings = new HashMap<>(Map.of("segment.bytes", "1024"));
        for (String assignment : assignments) {
            settings.put(assignment.split("=")[0], assignment.split("=")[1]);
        }
        return TopicSettings.CATALOG.parse(settings);
    }

    LoneLeader afterPowerCut() {
        node.cutPowerAndRestart();
        return new LoneLeader(node, TestNode.ORDERS);
    }

    /** Commits a batch for each of these {@link Keyed} records. */
    void write(String... records) {
        for (String record : records) {
            write(Keyed.batch(record));
        }
    }

    void write(RecordBatch batch) {
        node.append(log, Math.max(0, log.epochs().lastEpoch()), batch);
        commit();
    }

    void commit() {
        node.settle();
        log.advanceHighWatermark(log.syncedEndOffset());
        node.settle();
    }

    /** Does what is due. */
    void review() {
        orders.setStartOffset(Math.max(orders.getStartOffset(), cleanup.retainedStartOffset()));
        if (cleanup.compacts()) {
            orders.setCompactionTargetOffset(cleanup.compactionTargetOffset(false))
                    .setTombstoneEndOffset(cleanup.expiredTombstoneEndOffset(Long.MAX_VALUE));
        }
        cleanup.obey(orders.build());
        node.settle();
    }

    void reviewAfter(long millis) {
        node.loop.freeze(millis);
        review();
    }

    /** Runs no disk job. */
    void orderCompaction() {
        cleanup.obey(orders.setCompactionTargetOffset(cleanup.compactionTargetOffset(true))
                .build());
    }

    void compact() {
        orderCompaction();
        node.settle();
    }

    /** Runs no disk job. */
    void orderTrim(long offset) {
        cleanup.obey(orders.setStartOffset(offset).build());
    }

    /** Those from the log start on, each as "offset:record", with no {@link #PAD}. */
    List<String> records() {
        return entries().stream()
                .map(entry -> entry.toString().replace(PAD, ""))
                .toList();
    }

    List<Keyed.Entry> entries() {
        return Keyed.entriesOf(node.batchesOf(log)).stream()
                .filter(entry -> entry.offset() >= log.startOffset())
                .toList();
    }

    String holds() {
        return String.join("\n", cleanup.describe().getHoldsList());
    }
}
