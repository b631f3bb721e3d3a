package io.keelson.client;

/**
 * Where the committed records of a partition end.
 *
 * @param offset every record below this is committed and can be read
 * @param isExact false when the leader is new or cut off from the quorum, so that there may be more committed records;
 *     warn, or ask again later
 */
public record EndOffset(long offset, boolean isExact) {}
