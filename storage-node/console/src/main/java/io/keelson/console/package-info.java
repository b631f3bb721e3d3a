/** A node's HTTP port: who is let in, and what is served to whom. */
@NullMarked
package io.keelson.console;

import org.jspecify.annotations.NullMarked;
