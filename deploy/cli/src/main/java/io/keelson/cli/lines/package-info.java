/** Records as lines of text or JSON, for produce and consume. */
@NullMarked
package io.keelson.cli.lines;

import org.jspecify.annotations.NullMarked;
