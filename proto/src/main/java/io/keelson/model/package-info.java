/** The values that every part of Keelson speaks of: ids, addresses, limits and refusals. */
@NullMarked
package io.keelson.model;

import org.jspecify.annotations.NullMarked;
