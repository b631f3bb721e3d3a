package io.keelson.client;

import java.util.OptionalLong;

/**
 * How far a follower has copied and cleaned up. The offsets are empty until it has reported to the present leader.
 *
 * @param startOffset where its log starts, on its disk
 * @param compactedEndOffset no key has two records below this in its copy
 * @param syncedEndOffset where its log ends, on its disk
 */
public record FollowerDescription(
        int nodeId,
        boolean isInSync,
        OptionalLong startOffset,
        OptionalLong compactedEndOffset,
        OptionalLong syncedEndOffset) {}
