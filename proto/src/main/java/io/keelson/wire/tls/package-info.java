/** TLS for every listener and every dialler, on the JDK's cryptography. */
@NullMarked
package io.keelson.wire.tls;

import org.jspecify.annotations.NullMarked;
