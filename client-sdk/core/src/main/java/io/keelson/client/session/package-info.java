/** Internal. What every client's core needs: the cluster's metadata, links to its nodes, and why it is stuck. */
@NullMarked
package io.keelson.client.session;

import org.jspecify.annotations.NullMarked;
