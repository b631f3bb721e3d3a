package io.keelson.state;

/** Hears how a {@link StatefulProcessor} fills its stores from their changelogs. It is called on that one's thread. */
public interface RestoreListener {
    /** The store's copy is empty, and will be read from the start of the changelog. */
    default void onRebuild(String store, int partition, RebuildCause cause) {}

    /** The instance has been given the partition, and takes no input of it until all its stores are restored. */
    default void onRestoreStart(RestoreProgress progress) {}

    /** Comes about once a second. */
    default void onRestoreProgress(RestoreProgress progress) {}

    default void onRestoreEnd(RestoreProgress progress) {}

    /** A copy that is kept as a standby has all that is committed, up to this offset. Comes at most once a second. */
    default void onStandbyCaughtUp(String store, int partition, long offset) {}
}
