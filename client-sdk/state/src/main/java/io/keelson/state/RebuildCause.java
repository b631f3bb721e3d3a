package io.keelson.state;

/** Why a local copy has to start from nothing. Later versions add causes. */
public enum RebuildCause {
    NO_FILES("this instance has no files of it"),
    DAMAGED_FILES("its files are damaged, or of a format that this version does not know"),
    TOPIC_RECREATED("its topic has been deleted, and perhaps created again"),
    TOMBSTONES_REMOVED("tombstones past its checkpoint have been removed, which a higher delete.retention.ms puts off"),
    RECORDS_DELETED("its checkpoint is outside the log"),
    LOG_DIVERGED("an unclean election has replaced records that it holds");

    private final String explanation;

    RebuildCause(String explanation) {
        this.explanation = explanation;
    }

    /** For a person to read. */
    public String explanation() {
        return explanation;
    }
}
