package io.keelson.simulation.random;

import java.util.Map;
import java.util.TreeMap;

/**
 * How a run's topic is cleaned up.
 *
 * @param settings the topic's at first
 * @param changes whether the operator draws others as the run goes on
 */
record Policy(Map<String, String> settings, boolean changes) {
    static Policy draw(Dice dice) {
        return dice.oneIn(5) ? new Policy(Map.of(), false) : new Policy(drawSettings(dice), dice.oneIn(4));
    }

    static Map<String, String> drawSettings(Dice dice) {
        Map<String, String> settings = new TreeMap<>();
        settings.put("cleanup.policy", dice.of("compact", "compact", "delete", "compact,delete"));
        settings.put("retention.ms", dice.of("-1", "-1", "300", "2000", "6000"));
        settings.put("retention.bytes", dice.of("-1", "-1", "0", "3000", "20000"));
        settings.put("delete.retention.ms", dice.of("0", "0", "300", "2000", "3600000"));
        settings.put("min.cleanable.dirty.ratio", dice.of("0", "0.1", "0.5"));
        settings.put("min.compaction.lag.ms", dice.of("0", "0", "0", "400"));
        settings.put("max.compaction.lag.ms", dice.of("500", "3600000"));
        return settings;
    }

    boolean cleans() {
        return !settings.isEmpty();
    }
}
