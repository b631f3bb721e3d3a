/** The control links between nodes, and what they show about who is up. */
@NullMarked
package io.keelson.quorum.mesh;

import org.jspecify.annotations.NullMarked;
