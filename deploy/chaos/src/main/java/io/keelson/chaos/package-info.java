/** One run of chaos: a real cluster under load, faults chosen by a seed, and the verdict. */
@NullMarked
package io.keelson.chaos;

import org.jspecify.annotations.NullMarked;
