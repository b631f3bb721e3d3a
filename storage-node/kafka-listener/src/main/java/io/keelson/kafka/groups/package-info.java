/** Kafka's APIs for groups and committed offsets. */
@NullMarked
package io.keelson.kafka.groups;

import org.jspecify.annotations.NullMarked;
