/** The listener for Kafka's clients. It translates their requests into broker calls, and holds no rule of its own. */
@NullMarked
package io.keelson.kafka;

import org.jspecify.annotations.NullMarked;
