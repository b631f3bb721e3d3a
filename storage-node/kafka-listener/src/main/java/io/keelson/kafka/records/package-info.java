/** Kafka's APIs that find partitions, write to them and read them. */
@NullMarked
package io.keelson.kafka.records;

import org.jspecify.annotations.NullMarked;
