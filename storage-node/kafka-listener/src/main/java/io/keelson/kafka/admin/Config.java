package io.keelson.kafka.admin;

import io.keelson.broker.ClusterCalls;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Setting;
import io.keelson.settings.Settings;
import io.keelson.settings.TopicSettings;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One setting as Kafka's clients see it.
 *
 * @param origins each place that gives it a value, the one that wins first
 */
record Config(Setting<?> setting, @Nullable String value, List<Origin> origins) {
    private static final byte SET_ON_TOPIC = 1;
    private static final byte SET_ON_NODE = 4;
    private static final byte DEFAULT = 5;

    /** What the fields of an entry take, besides its text. */
    private static final int FIELD_BYTES = 16;

    /** What Kafka calls a synonym. */
    record Origin(String name, String value, byte source) {
        int sizeBytes() {
            return FIELD_BYTES + name.length() + value.length();
        }
    }

    /** Every setting that has a value, given what the topic sets and the minimum of its partitions. */
    static List<Config> ofTopic(ClusterCalls cluster, Settings own, int minInSync) {
        Settings effective = cluster.settingsOf(own, minInSync);
        List<Config> configs = new ArrayList<>();
        for (Setting<?> setting : TopicSettings.CATALOG.all()) {
            List<Origin> origins = new ArrayList<>();
            addIfSet(origins, setting, own, SET_ON_TOPIC);
            List<Setting<?>> behind = TopicSettings.nodeSettingsBehind(setting);
            behind.forEach(fallback -> addIfSet(origins, fallback, cluster.nodeSettings(), SET_ON_NODE));
            behind.forEach(fallback -> addDefault(origins, fallback));
            effective
                    .text(setting)
                    .ifPresent(text -> configs.add(new Config(setting, setting.normalize(text), origins)));
        }
        return configs;
    }

    static List<Config> ofNode(Settings node) {
        List<Config> configs = new ArrayList<>();
        for (Setting<?> setting : NodeSettings.CATALOG.all()) {
            List<Origin> origins = new ArrayList<>();
            addIfSet(origins, setting, node, SET_ON_NODE);
            addDefault(origins, setting);
            configs.add(
                    setting.isSecret()
                            ? new Config(setting, null, List.of())
                            : new Config(setting, node.text(setting).orElse(null), origins));
        }
        return configs;
    }

    /** Tools show, and MirrorMaker 2 copies, only what is set on the topic itself. */
    byte source() {
        return origins.isEmpty() ? DEFAULT : origins.get(0).source();
    }

    /** Kafka's number for the kind of value. */
    byte type() {
        return switch (setting.type().kind()) {
            case BOOLEAN -> 1;
            case TEXT -> 2;
            case INT -> 3;
            case LONG -> 5;
            case DOUBLE -> 6;
            case SECRET -> 9;
            case LIST -> 7;
        };
    }

    /** About what the name and the value take in a reply. */
    int sizeBytes() {
        return FIELD_BYTES + setting.name().length() + (value == null ? 0 : value.length());
    }

    private static void addIfSet(List<Origin> origins, Setting<?> setting, Settings where, byte source) {
        String text = where.given().get(setting.name());
        if (text != null) {
            origins.add(new Origin(setting.name(), text, source));
        }
    }

    private static void addDefault(List<Origin> origins, Setting<?> setting) {
        String text = setting.defaultText();
        if (text != null) {
            origins.add(new Origin(setting.name(), text, DEFAULT));
        }
    }
}
