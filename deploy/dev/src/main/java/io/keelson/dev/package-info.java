/** A cluster on one machine, with a process and a folder for each node. */
@NullMarked
package io.keelson.dev;

import org.jspecify.annotations.NullMarked;
