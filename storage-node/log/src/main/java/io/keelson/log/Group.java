package io.keelson.log;

import io.keelson.replication.log.EpochHistory;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The batches that one commit writes.
 *
 * @param epochs the history after the last of them
 * @param producersAtFirstRoll the encoded table just before the first batch that starts a segment, if one does. The
 *     writer derives the tables for later rolls, so that a group of many small segments holds only one.
 */
record Group(
        List<Appended> batches,
        long sizeBytes,
        EpochHistory epochs,
        @Nullable ByteBuffer producersAtFirstRoll) {}
