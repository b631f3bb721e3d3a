/** Who a client is, what it may do and how fast, whatever its wire; and the record of that. */
@NullMarked
package io.keelson.broker.access;

import org.jspecify.annotations.NullMarked;
