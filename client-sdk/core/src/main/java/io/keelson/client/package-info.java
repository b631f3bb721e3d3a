/**
 * Keelson's Java clients: {@link Producer}, {@link Consumer} and {@link Admin}. This package and {@code mock} are the
 * whole public API. The others below it are internal, and change without notice.
 *
 * <p>Later versions add components to the records here, so make them with their static methods and {@code with} methods
 * where they have any, and read them by their accessors. Their constructors can change.
 */
@NullMarked
package io.keelson.client;

import org.jspecify.annotations.NullMarked;
