/** Clients that keep a history. They run on a real loop and on a simulated one alike. */
@NullMarked
package io.keelson.chaos.workload;

import org.jspecify.annotations.NullMarked;
