/** What all the translations of Kafka's APIs share. */
@NullMarked
package io.keelson.kafka.protocol;

import org.jspecify.annotations.NullMarked;
