package io.keelson.settings;

/** Whose clock a record's timestamp comes from. */
public enum TimestampType {
    CREATE_TIME("CreateTime"),
    LOG_APPEND_TIME("LogAppendTime");

    private final String text;

    TimestampType(String text) {
        this.text = text;
    }

    @Override
    public String toString() {
        return text;
    }
}
