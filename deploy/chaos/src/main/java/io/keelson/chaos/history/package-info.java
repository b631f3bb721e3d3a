/** What clients sent and saw, what replicas hold, and the check that these agree. */
@NullMarked
package io.keelson.chaos.history;

import org.jspecify.annotations.NullMarked;
