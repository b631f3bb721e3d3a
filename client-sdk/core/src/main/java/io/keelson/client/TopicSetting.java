package io.keelson.client;

/**
 * A setting as it applies to a topic.
 *
 * @param isDefault whether the value comes from the node, because the topic does not set it
 */
public record TopicSetting(String name, String value, boolean isDefault) {}
