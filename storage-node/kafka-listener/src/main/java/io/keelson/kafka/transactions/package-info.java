/** Kafka's APIs for producer ids and transactions, in both of their protocols. */
@NullMarked
package io.keelson.kafka.transactions;

import org.jspecify.annotations.NullMarked;
