package io.keelson.model;

/**
 * What a producer's request says about the transactional batches in it.
 *
 * @param enlistsItself whether it speaks Kafka's first protocol: it enlists each partition before it writes there, and
 *     numbers its records on from one transaction to the next
 */
public record Authorship(String transactionalId, boolean enlistsItself) {}
