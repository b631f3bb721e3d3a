package io.keelson.replication.log;

/** A record's offset and timestamp. */
public record TimedOffset(long offset, long timestampMillis) {}
