/** A node's dealings with whichever node is the controller. */
@NullMarked
package io.keelson.quorum.session;

import org.jspecify.annotations.NullMarked;
