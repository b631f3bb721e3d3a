/** A producer and a consumer for unit tests, on a cluster in memory. Start with {@link MockCluster}. */
@NullMarked
package io.keelson.client.mock;

import org.jspecify.annotations.NullMarked;
