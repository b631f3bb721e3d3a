/**
 * Local state that a topic backs: the stores of a {@link StatefulProcessor}, and {@link Table}. Later versions add
 * methods to the interfaces that you are given, and components to the records.
 */
@NullMarked
package io.keelson.state;

import org.jspecify.annotations.NullMarked;
