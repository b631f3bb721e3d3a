/** The few things that a node asks of a file system, and the real one. */
@NullMarked
package io.keelson.log.disk;

import org.jspecify.annotations.NullMarked;
