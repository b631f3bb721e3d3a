package io.keelson.client;

import java.time.Instant;

/**
 * A topic that has been deleted, and can still be brought back.
 *
 * @param id as in {@link TopicDescription}. Several may have one name
 */
public record DeletedTopic(String name, String id, int partitions, Instant deletedAt) {}
