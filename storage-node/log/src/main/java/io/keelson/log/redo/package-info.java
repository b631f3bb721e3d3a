/** The redo log, through which the small commits of many logs share one sync. */
@NullMarked
package io.keelson.log.redo;

import org.jspecify.annotations.NullMarked;
