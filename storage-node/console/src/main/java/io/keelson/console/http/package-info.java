/** HTTP on sockets, with its limits. It knows nothing of Keelson's routes. */
@NullMarked
package io.keelson.console.http;

import org.jspecify.annotations.NullMarked;
