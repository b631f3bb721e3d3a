/** TCP proxies between local nodes, which can cut the link from any one to any other. */
@NullMarked
package io.keelson.chaos.network;

import org.jspecify.annotations.NullMarked;
