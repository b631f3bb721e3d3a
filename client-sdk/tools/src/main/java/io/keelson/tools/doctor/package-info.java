/** Finds what is wrong with a cluster, and says what mends it. */
@NullMarked
package io.keelson.tools.doctor;

import org.jspecify.annotations.NullMarked;
