package io.keelson.batch;

import org.jspecify.annotations.Nullable;

/** A name and a value that travel with a record. Whoever makes one gives up the array. */
@SuppressWarnings("ArrayRecordComponent")
public record RecordHeader(String name, byte @Nullable [] value) {}
