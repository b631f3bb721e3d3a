/** The keelson command: one class for each subcommand, and what they share. */
@NullMarked
package io.keelson.cli;

import org.jspecify.annotations.NullMarked;
