package io.keelson.settings;

import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.proto.v1.ErrorCode;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One named setting.
 *
 * @param defaultText the default as a user would write it, or null if there is none or it depends on something else
 * @param help one line for the reference page, which says what applies when there is no default
 */
public record Setting<T>(
        String name, SettingType<T> type, @Nullable String defaultText, String help) {
    /**
     * Reads a value as a user wrote it.
     *
     * @throws RefusedException if the type does not accept it
     */
    public T parse(String text) {
        return type.parser()
                .apply(text.strip())
                .orElseThrow(() -> new RefusedException(Refusal.of(
                        ErrorCode.INVALID_SETTING,
                        "%s cannot be %s. Give %s.",
                        name,
                        isSecret() ? "what was given" : UserText.quote(text),
                        type.description())));
    }

    public boolean isSecret() {
        return type.kind() == SettingType.Kind.SECRET;
    }

    /** The value as it is stored and shown, whatever case, spaces or repeats the user wrote it with. */
    public String normalize(String text) {
        T value = parse(text);
        return value instanceof List<?> elements
                ? elements.stream().map(String::valueOf).collect(Collectors.joining(","))
                : String.valueOf(value);
    }

    @Override
    public String toString() {
        return name;
    }
}
