/** Keelson's own client API, as a translation of links onto broker calls. */
@NullMarked
package io.keelson.server.api;

import org.jspecify.annotations.NullMarked;
