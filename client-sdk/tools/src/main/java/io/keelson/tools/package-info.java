/** What the keelson command and the console both do with the SDK. */
@NullMarked
package io.keelson.tools;

import org.jspecify.annotations.NullMarked;
