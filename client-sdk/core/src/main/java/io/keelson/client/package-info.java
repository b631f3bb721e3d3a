/**
 * Keelson's Java clients: {@link Producer}, {@link Consumer} and {@link Admin}. This package is the whole public API.
 * Those below it are internal, and change without notice.
 */
@NullMarked
package io.keelson.client;

import org.jspecify.annotations.NullMarked;
