/** Issues certificates. */
@NullMarked
package io.keelson.cli.tls;

import org.jspecify.annotations.NullMarked;
