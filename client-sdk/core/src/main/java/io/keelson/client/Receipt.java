package io.keelson.client;

import java.util.OptionalLong;

/**
 * The end of a send that did not fail.
 *
 * @param offset empty with {@link Acks#NONE}, and in the rare case that a retry finds the record written but the
 *     partition has forgotten where
 * @param acks how safe the record is: only {@link Acks#ALL} means committed
 */
public record Receipt(TopicPartition partition, OptionalLong offset, Acks acks) {}
