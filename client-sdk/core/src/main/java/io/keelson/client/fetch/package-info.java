/** Internal. The consumer's core: fetching ahead on the loop, and decoding on the thread that polls. */
@NullMarked
package io.keelson.client.fetch;

import org.jspecify.annotations.NullMarked;
