/** What every coordinator stands on: its records, its memory and its node. */
@NullMarked
package io.keelson.coordinator.journal;

import org.jspecify.annotations.NullMarked;
