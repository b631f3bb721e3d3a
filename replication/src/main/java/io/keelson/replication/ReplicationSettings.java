package io.keelson.replication;

import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;

/**
 * The node's settings that replication reads.
 *
 * @param silenceMillis how long a peer may say nothing before it counts as unreachable
 * @param maxAppendBytes the most that one frame carries for a partition
 */
record ReplicationSettings(
        long silenceMillis,
        long maxLagMillis,
        int maxAppendBytes,
        int maxProducers,
        long retentionCheckMillis,
        long compactionCheckMillis) {
    private static final int APPENDS_IN_A_WINDOW = 4;

    static ReplicationSettings from(Settings node) {
        return new ReplicationSettings(
                node.get(NodeSettings.BROKER_SESSION_TIMEOUT_MS),
                node.get(NodeSettings.REPLICA_LAG_TIME_MAX_MS),
                node.get(NodeSettings.REPLICA_FETCH_MAX_BYTES),
                node.get(NodeSettings.MAX_PRODUCERS_PER_PARTITION),
                node.get(NodeSettings.LOG_RETENTION_CHECK_INTERVAL_MS),
                node.get(NodeSettings.LOG_CLEANER_BACKOFF_MS));
    }

    /** How much of a partition may be on its way to one follower's disk. */
    int windowBytes() {
        return APPENDS_IN_A_WINDOW * maxAppendBytes;
    }

    /** Longer than the silence, so that the controller, which sees more, has the first word on a node that is down. */
    long giveUpOnPeerMillis() {
        return silenceMillis * 3 / 2;
    }

    /** How long the leader's own disk may make no progress. */
    long diskStallMillis() {
        return silenceMillis * 5 / 2;
    }
}
