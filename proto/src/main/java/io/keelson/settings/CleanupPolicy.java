package io.keelson.settings;

import java.util.Locale;

/** One way in which a log sheds records. A topic that has neither keeps everything. */
public enum CleanupPolicy {
    /** Whole segments go, by age or by the size of the log. */
    DELETE,
    /** A record goes once a later one has its key. */
    COMPACT;

    static CleanupPolicy parse(String text) {
        return valueOf(text.toUpperCase(Locale.ROOT));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}
