/** Real node processes on this machine, and the harm that can be done to them. */
@NullMarked
package io.keelson.chaos.cluster;

import org.jspecify.annotations.NullMarked;
