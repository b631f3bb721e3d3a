package io.keelson.wire.grpc;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.net.SocketAddress;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The sockets that a listener has accepted. gRPC gives a server no way to drop what it has queued for one. */
final class Connections extends ChannelInboundHandlerAdapter {
    private final Map<SocketAddress, Channel> byRemoteAddress = new ConcurrentHashMap<>();

    private final boolean speaksTls;

    Connections(boolean speaksTls) {
        this.speaksTls = speaksTls;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void channelRead(ChannelHandlerContext listening, Object accepted) {
        Channel socket = (Channel) accepted;
        SocketAddress remote = socket.remoteAddress();
        if (remote != null) {
            byRemoteAddress.put(remote, socket);
            socket.closeFuture().addListener(closed -> byRemoteAddress.remove(remote, socket));
        }
        if (speaksTls) {
            socket.pipeline().addFirst(new PlaintextNotice());
        }
        listening.fireChannelRead(accepted);
    }

    /** Closes the socket from beneath HTTP/2, whose own close would first wait for the queue to drain. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void sever(@Nullable SocketAddress remote) {
        Channel socket = remote == null ? null : byRemoteAddress.get(remote);
        ChannelHandlerContext lowest = socket == null ? null : socket.pipeline().firstContext();
        if (lowest != null) {
            lowest.close();
        }
    }
}
