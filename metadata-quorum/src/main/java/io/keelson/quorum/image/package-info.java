/** The cluster's metadata as immutable values, and the replay of the log that builds them. */
@NullMarked
package io.keelson.quorum.image;

import org.jspecify.annotations.NullMarked;
