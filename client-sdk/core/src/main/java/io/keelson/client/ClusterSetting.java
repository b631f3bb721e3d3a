package io.keelson.client;

/**
 * A setting that can change while the nodes run.
 *
 * @param isDefault whether the cluster has no value of its own, so that this one is from the node that answered
 */
public record ClusterSetting(String name, String value, boolean isDefault) {}
