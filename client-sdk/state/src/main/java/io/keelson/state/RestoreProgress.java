package io.keelson.state;

/**
 * How far the restore of one partition of a store has got. The offsets are its changelog's.
 *
 * @param startOffset where the local copy stood when it was opened, or was last up to date
 * @param records how many have been replayed. Markers and compaction leave offsets that hold none
 */
public record RestoreProgress(
        String store, int partition, long startOffset, long offset, long endOffset, long records) {}
