/** Kafka's APIs that administer topics and the cluster. */
@NullMarked
package io.keelson.kafka.admin;

import org.jspecify.annotations.NullMarked;
