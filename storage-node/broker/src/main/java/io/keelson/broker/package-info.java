/** One node, assembled from an environment, and what it does for clients whatever their wire. */
@NullMarked
package io.keelson.broker;

import org.jspecify.annotations.NullMarked;
