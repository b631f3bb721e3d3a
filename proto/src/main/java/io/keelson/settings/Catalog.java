package io.keelson.settings;

import static io.keelson.model.Invariant.check;

import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.proto.v1.ErrorCode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The settings of one kind of thing, in the order of the reference page. It is filled once, as its class loads. */
public final class Catalog {
    private final String kind;
    private final Map<String, Setting<?>> byName = new LinkedHashMap<>();

    /** The kind completes "a ... setting", such as "topic". */
    public Catalog(String kind) {
        this.kind = kind;
    }

    <T> Setting<T> declare(String name, SettingType<T> type, @Nullable String defaultText, String help) {
        Setting<T> setting = new Setting<>(name, type, defaultText, help);
        check(byName.put(name, setting) == null, "a setting is declared once", name);
        return setting;
    }

    /** Declares all of the other's settings here too. */
    Catalog including(Catalog other) {
        other.all().forEach(shared -> declare(shared.name(), shared.type(), shared.defaultText(), shared.help()));
        return this;
    }

    public List<Setting<?>> all() {
        return List.copyOf(byName.values());
    }

    /**
     * The setting of that name.
     *
     * @throws RefusedException if there is none; the message names the nearest
     */
    public Setting<?> named(String name) {
        Setting<?> setting = byName.get(name);
        if (setting == null) {
            throw new RefusedException(Refusal.of(
                    ErrorCode.INVALID_SETTING,
                    "%s is not a %s setting. The nearest is %s; docs/settings.md lists them all.",
                    UserText.quote(name),
                    kind,
                    Spelling.nearest(name, byName.keySet())));
        }
        return setting;
    }

    /**
     * Checks every name and value.
     *
     * @throws RefusedException for the first that is wrong
     */
    public Settings parse(Map<String, String> given) {
        SortedMap<String, String> checked = new TreeMap<>(given);
        checked.forEach((name, text) -> named(name).parse(text));
        checked.replaceAll((name, text) -> text.strip());
        return new Settings(checked);
    }
}
