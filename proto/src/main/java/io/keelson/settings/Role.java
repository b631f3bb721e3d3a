package io.keelson.settings;

import java.util.Locale;

/** What a node does. It may do both. */
public enum Role {
    /** Holds replicas of partitions. */
    STORAGE,
    /** May vote in the metadata quorum, and so become the controller. */
    CONTROLLER;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }

    /** Also reads {@code broker}, which is Kafka's word for the storage role. */
    static Role parse(String text) {
        return text.equalsIgnoreCase("broker") ? STORAGE : valueOf(text.toUpperCase(Locale.ROOT));
    }
}
