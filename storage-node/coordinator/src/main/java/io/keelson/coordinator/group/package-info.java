/** Consumer groups: their members, who owns which partition, and their offsets. */
@NullMarked
package io.keelson.coordinator.group;

import org.jspecify.annotations.NullMarked;
