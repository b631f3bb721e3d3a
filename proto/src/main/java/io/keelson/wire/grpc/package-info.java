/** Loops and links on real threads and sockets: gRPC over Netty. */
@NullMarked
package io.keelson.wire.grpc;

import org.jspecify.annotations.NullMarked;
