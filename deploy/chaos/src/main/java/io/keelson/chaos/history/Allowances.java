package io.keelson.chaos.history;

import io.keelson.client.TopicPartition;
import io.keelson.settings.CleanupPolicy;
import io.keelson.settings.Setting;
import io.keelson.settings.Settings;
import io.keelson.settings.TopicSettings;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * What clean-up has been allowed to remove. Nobody knows when a change of settings reaches each node, so whatever was
 * once allowed stays allowed. A topic that is not named here may lose nothing.
 */
public final class Allowances {
    private static final long NEVER = Long.MAX_VALUE / 2;

    private final Map<String, Rules> rulesOfTopic = new HashMap<>();
    private final Map<TopicPartition, Long> trimsAskedFor = new HashMap<>();
    private final Map<TopicPartition, Long> trimsConfirmed = new HashMap<>();
    private long clockErrorMillis;

    /** The laxest that a topic's settings have been. */
    private static final class Rules {
        boolean compacts;
        boolean deletes;
        long retentionMillis = NEVER;
        long retentionBytes = NEVER;
        long tombstoneMillis = NEVER;
    }

    Allowances() {}

    /** Call this before the topic is given these settings. Those that are left out allow nothing. */
    public void allow(String topic, Map<String, String> settings) {
        Settings given = new Settings(new TreeMap<>(settings));
        Rules rules = rulesOf(topic);
        if (given.isSet(TopicSettings.CLEANUP_POLICY)) {
            rules.compacts |= given.get(TopicSettings.CLEANUP_POLICY).contains(CleanupPolicy.COMPACT);
            rules.deletes |= given.get(TopicSettings.CLEANUP_POLICY).contains(CleanupPolicy.DELETE);
        }
        rules.retentionMillis = lowered(rules.retentionMillis, given, TopicSettings.RETENTION_MS);
        rules.retentionBytes = lowered(rules.retentionBytes, given, TopicSettings.RETENTION_BYTES);
        rules.tombstoneMillis = lowered(rules.tombstoneMillis, given, TopicSettings.DELETE_RETENTION_MS);
    }

    /** Call this before the request is sent. */
    public void allowTrim(TopicPartition partition, long offset) {
        trimsAskedFor.merge(partition, offset, Math::max);
    }

    /** From now on no replica that can lead may start before the offset. */
    public void confirmTrim(TopicPartition partition, long offset) {
        trimsConfirmed.merge(partition, offset, Math::max);
    }

    /** A node's clock is about to jump, so that a record may seem older by this much more. */
    public void allowClockError(long millis) {
        clockErrorMillis += Math.abs(millis);
    }

    public long confirmedTrim(TopicPartition partition) {
        return trimsConfirmed.getOrDefault(partition, 0L);
    }

    public boolean compacts(TopicPartition partition) {
        return rulesOf(partition.topic()).compacts;
    }

    long trimOffset(TopicPartition partition) {
        return rulesOf(partition.topic()).deletes ? trimsAskedFor.getOrDefault(partition, 0L) : 0;
    }

    /** Only what was sent by the result can have expired by now. */
    long expiryMillis(TopicPartition partition, long nowMillis) {
        Rules rules = rulesOf(partition.topic());
        return nowMillis + clockErrorMillis - (rules.deletes ? rules.retentionMillis : NEVER);
    }

    /** The same for a tombstone that is its key's last record. */
    long tombstoneExpiryMillis(TopicPartition partition, long nowMillis) {
        return nowMillis + clockErrorMillis - rulesOf(partition.topic()).tombstoneMillis;
    }

    /** A record may go if those after it take this much. */
    long retentionBytes(TopicPartition partition) {
        Rules rules = rulesOf(partition.topic());
        return rules.deletes ? rules.retentionBytes : NEVER;
    }

    private Rules rulesOf(String topic) {
        return rulesOfTopic.computeIfAbsent(topic, name -> new Rules());
    }

    private static long lowered(long limit, Settings given, Setting<Long> setting) {
        return given.isSet(setting) && given.get(setting) >= 0 ? Math.min(limit, given.get(setting)) : limit;
    }
}
