/** Programs that show the SDK in use. Each is one source file, which {@code client-sdk/examples/run} starts. */
@NullMarked
package io.keelson.examples;

import org.jspecify.annotations.NullMarked;
