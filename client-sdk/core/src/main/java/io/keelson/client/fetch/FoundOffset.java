package io.keelson.client.fetch;

/**
 * What an {@link OffsetTarget} came to.
 *
 * @param timestampMillis that of the record, for a search by time
 * @param isExact false for a lower bound of the end
 */
public record FoundOffset(long offset, long timestampMillis, boolean isExact) {}
