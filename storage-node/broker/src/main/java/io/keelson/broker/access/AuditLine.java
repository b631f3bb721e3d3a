package io.keelson.broker.access;

import io.keelson.model.UserText;
import java.time.Instant;

/** One event, as a JSON object on one line. No text that it is given can end a value or the line. */
public final class AuditLine {
    private static final int VERSION = 1;
    private static final int MAX_VALUE_CHARS = 4096;

    private final StringBuilder json = new StringBuilder("{\"version\":" + VERSION);

    public AuditLine(long wallClockMillis, int nodeId, String event) {
        with("time", Instant.ofEpochMilli(wallClockMillis).toString())
                .with("node", nodeId)
                .with("event", event);
    }

    /** Leaves an empty value out. */
    public AuditLine with(String name, String value) {
        if (!value.isEmpty()) {
            String quoted = UserText.shorten(value, MAX_VALUE_CHARS)
                    .replace("\\", "\\\\")
                    .replace("\"", "\\\"");
            json.append(",\"")
                    .append(name)
                    .append("\":\"")
                    .append(UserText.escape(quoted))
                    .append('"');
        }
        return this;
    }

    public AuditLine with(String name, long value) {
        json.append(",\"").append(name).append("\":").append(value);
        return this;
    }

    @Override
    public String toString() {
        return json + "}";
    }
}
