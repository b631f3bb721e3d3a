package io.keelson.replication.log;

/** The offsets within which one producer's transactional batches were aborted. */
public record AbortedRange(long producerId, long firstOffset, long markerOffset) {}
