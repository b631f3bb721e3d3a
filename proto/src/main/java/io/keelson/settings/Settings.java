package io.keelson.settings;

import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.proto.v1.ErrorCode;
import java.util.Collections;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Values that a {@link Catalog} has checked. Each look-up parses its text, so keep what a hot path needs in a field.
 *
 * @param given what was set, without the defaults
 */
public record Settings(SortedMap<String, String> given) {
    public static final Settings NONE = new Settings(new TreeMap<>());

    public Settings {
        given = Collections.unmodifiableSortedMap(new TreeMap<>(given));
    }

    public boolean isSet(Setting<?> setting) {
        return given.containsKey(setting.name());
    }

    /** The value that was set, or else the default, as text. */
    public Optional<String> text(Setting<?> setting) {
        return Optional.ofNullable(given.getOrDefault(setting.name(), setting.defaultText()));
    }

    /** The value that was set, or else the default. */
    public <T> Optional<T> find(Setting<T> setting) {
        return text(setting).map(setting::parse);
    }

    /**
     * The value that was set, or else the default.
     *
     * @throws RefusedException if there is neither
     */
    public <T> T get(Setting<T> setting) {
        return find(setting)
                .orElseThrow(() -> new RefusedException(Refusal.of(
                        ErrorCode.INVALID_SETTING,
                        "%s is not set. Give %s.",
                        setting.name(),
                        setting.type().description())));
    }
}
