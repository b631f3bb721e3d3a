/** A node's data folder and the logs in it: group commit, reads, recovery and the checkpoint. */
@NullMarked
package io.keelson.log;

import org.jspecify.annotations.NullMarked;
