/** Both ends of the SASL mechanisms. Their steps take time or block, so they run on no loop. */
@NullMarked
package io.keelson.security.sasl;

import org.jspecify.annotations.NullMarked;
