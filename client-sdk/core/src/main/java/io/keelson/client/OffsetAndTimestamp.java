package io.keelson.client;

/** A record that was found by time: its offset, and its own timestamp in milliseconds since 1970. */
public record OffsetAndTimestamp(long offset, long timestampMillis) {}
