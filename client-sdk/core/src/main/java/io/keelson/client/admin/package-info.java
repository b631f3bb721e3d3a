/** Internal. The admin client's core. */
@NullMarked
package io.keelson.client.admin;

import org.jspecify.annotations.NullMarked;
