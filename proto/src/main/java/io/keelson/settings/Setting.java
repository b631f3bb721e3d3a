package io.keelson.settings;

import io.keelson.model.Refusal;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.proto.v1.ErrorCode;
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
                        UserText.quote(text),
                        type.description())));
    }

    @Override
    public String toString() {
        return name;
    }
}
