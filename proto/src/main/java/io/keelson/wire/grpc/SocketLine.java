package io.keelson.wire.grpc;

import io.keelson.wire.Line;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import java.net.InetSocketAddress;
import java.util.Optional;
import javax.net.ssl.SSLPeerUnverifiedException;

/** An accepted socket as a {@link Line}. Until it is trusted, it is cut once it has sent more than a stranger needs. */
public class SocketLine implements Line {
    private final Channel socket;
    private final String host;
    private volatile boolean isTrusted;

    public SocketLine(Channel socket, long strangerBytes) {
        this.socket = socket;
        this.host = socket.remoteAddress() instanceof InetSocketAddress remote
                ? remote.getAddress().getHostAddress().replaceFirst("%.*", "")
                : "unknown";
        socket.pipeline().addFirst(new Ration(strangerBytes));
    }

    @Override
    public String host() {
        return host;
    }

    @Override
    public boolean isEncrypted() {
        return socket.pipeline().get(SslHandler.class) != null;
    }

    @Override
    public Optional<String> subject() {
        SslHandler tls = socket.pipeline().get(SslHandler.class);
        try {
            return tls == null
                    ? Optional.empty()
                    : Optional.of(tls.engine().getSession().getPeerPrincipal().getName());
        } catch (SSLPeerUnverifiedException none) {
            return Optional.empty();
        }
    }

    @Override
    public void trust() {
        isTrusted = true;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void whenEnded(Runnable task) {
        socket.closeFuture().addListener(closed -> task.run());
    }

    /** Closes the socket from beneath HTTP/2, whose own close would first wait for its queue to drain. */
    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void cut(String cause) {
        ChannelHandlerContext lowest = socket.pipeline().firstContext();
        if (lowest != null) {
            lowest.close();
        }
    }

    private final class Ration extends ChannelInboundHandlerAdapter {
        private long leftBytes;

        Ration(long bytes) {
            leftBytes = bytes;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            ByteBuf bytes = (ByteBuf) message;
            leftBytes -= bytes.readableBytes();
            if (leftBytes < 0 && !isTrusted) {
                bytes.release();
                cut("It sent much without logging in.");
            } else {
                context.fireChannelRead(bytes);
            }
        }
    }
}
