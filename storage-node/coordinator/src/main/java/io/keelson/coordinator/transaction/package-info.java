/** Transactional ids, and the two phases that end a transaction. */
@NullMarked
package io.keelson.coordinator.transaction;

import org.jspecify.annotations.NullMarked;
