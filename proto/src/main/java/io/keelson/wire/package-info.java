/** Ordered message streams between processes, whether gRPC or a simulated network carries them. */
@NullMarked
package io.keelson.wire;

import org.jspecify.annotations.NullMarked;
