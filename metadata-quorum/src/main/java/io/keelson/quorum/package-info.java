/** A node's part in the metadata quorum, behind one facade. */
@NullMarked
package io.keelson.quorum;

import org.jspecify.annotations.NullMarked;
