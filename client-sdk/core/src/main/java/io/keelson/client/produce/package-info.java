/** Internal. The producer's core: batching on the senders' threads, and delivery on the loop. */
@NullMarked
package io.keelson.client.produce;

import org.jspecify.annotations.NullMarked;
