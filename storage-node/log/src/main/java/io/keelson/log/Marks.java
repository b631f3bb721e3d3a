package io.keelson.log;

/** What the checkpoint records of one log. */
record Marks(long startOffset, long syncedEndOffset, long highWatermark) {
    /** Those of a log that holds nothing, which need no entry. */
    static final Marks NONE = new Marks(0, 0, 0);

    /** With the manifest's start, and a high watermark no lower than what the manifest shows to be committed. */
    Marks following(Manifest manifest) {
        return new Marks(manifest.startOffset(), syncedEndOffset, Math.max(highWatermark, manifest.committedOffset()));
    }

    /** With another synced end, and the high watermark lowered if it would be beyond that. */
    Marks syncedTo(long endOffset) {
        return new Marks(startOffset, endOffset, Math.min(highWatermark, endOffset));
    }
}
