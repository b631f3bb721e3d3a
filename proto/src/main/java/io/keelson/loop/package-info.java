/** The single-threaded loops that own all state, and their clocks. */
@NullMarked
package io.keelson.loop;

import org.jspecify.annotations.NullMarked;
