/** The log that a replica needs, and the state that every replica derives from its batches. */
@NullMarked
package io.keelson.replication.log;

import org.jspecify.annotations.NullMarked;
