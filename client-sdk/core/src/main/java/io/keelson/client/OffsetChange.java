package io.keelson.client;

import java.util.OptionalLong;

/** How a seek moves a group in one partition. */
public record OffsetChange(TopicPartition topicPartition, OptionalLong oldOffset, long newOffset) {}
