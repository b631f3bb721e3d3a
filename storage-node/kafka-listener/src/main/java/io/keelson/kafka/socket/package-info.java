/** Kafka connections: their frames, the order of their requests, and the memory that they may take. */
@NullMarked
package io.keelson.kafka.socket;

import org.jspecify.annotations.NullMarked;
