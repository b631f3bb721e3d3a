/** Principals, their permissions and their quotas, as every node reads them. */
@NullMarked
package io.keelson.security;

import org.jspecify.annotations.NullMarked;
