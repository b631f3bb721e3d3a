/** Internal. The clients as applications see them: the cores, with real threads and sockets, behind calls that wait. */
@NullMarked
package io.keelson.client.threaded;

import org.jspecify.annotations.NullMarked;
