package io.keelson.wire.grpc;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.wire.tls.Handshakes;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.util.ReferenceCountUtil;
import java.util.concurrent.TimeUnit;

/**
 * Stands before TLS on a gRPC port. A client that speaks none is told so in HTTP/2, or it would see only a closed
 * socket.
 */
final class PlaintextNotice extends ChannelInboundHandlerAdapter {
    private static final byte TLS_HANDSHAKE = 22;
    private static final int SETTINGS = 4;
    private static final int GO_AWAY = 7;
    private static final int INADEQUATE_SECURITY = 12;
    private static final long LINGER_MILLIS = 1000;

    private boolean hasAnswered;

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf bytes = (ByteBuf) message;
        if (!hasAnswered && bytes.getByte(bytes.readerIndex()) == TLS_HANDSHAKE) {
            context.fireChannelRead(bytes);
            context.pipeline().remove(this);
            return;
        }
        ReferenceCountUtil.release(bytes);
        if (!hasAnswered) {
            hasAnswered = true;
            byte[] words = Handshakes.NEEDS_TLS.getBytes(UTF_8);
            ByteBuf frames = header(header(Unpooled.buffer(), SETTINGS, 0), GO_AWAY, 2 * Integer.BYTES + words.length);
            context.writeAndFlush(
                    frames.writeInt(0).writeInt(INADEQUATE_SECURITY).writeBytes(words));
            // Closing with its bytes unread would reset the connection, and lose the notice.
            context.executor().schedule(() -> context.close(), LINGER_MILLIS, TimeUnit.MILLISECONDS);
        }
    }

    private static ByteBuf header(ByteBuf frames, int type, int length) {
        return frames.writeMedium(length).writeByte(type).writeByte(0).writeInt(0);
    }
}
