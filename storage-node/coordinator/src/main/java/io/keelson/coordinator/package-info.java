/** Runs a coordinator for each partition of an internal topic that a data loop leads. */
@NullMarked
package io.keelson.coordinator;

import org.jspecify.annotations.NullMarked;
