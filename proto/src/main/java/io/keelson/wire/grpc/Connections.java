package io.keelson.wire.grpc;

import io.grpc.Grpc;
import io.grpc.Metadata;
import io.grpc.ServerCall;
import io.keelson.wire.CallOrigin;
import io.keelson.wire.Line;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.net.SocketAddress;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** The sockets that a listener has accepted. gRPC gives a server no way to learn of one's end, or to close it. */
final class Connections extends ChannelInboundHandlerAdapter {
    private record Ends(
            @Nullable SocketAddress local, @Nullable SocketAddress remote) {}

    private final Map<Ends, Line> lines = new ConcurrentHashMap<>();
    private final boolean speaksTls;
    private final long strangerBytes;

    Connections(boolean speaksTls, long strangerBytes) {
        this.speaksTls = speaksTls;
        this.strangerBytes = strangerBytes;
    }

    @Override
    public void channelRead(ChannelHandlerContext listening, Object accepted) {
        Channel socket = (Channel) accepted;
        if (speaksTls) {
            socket.pipeline().addFirst(new PlaintextNotice());
        }
        Ends ends = new Ends(socket.localAddress(), socket.remoteAddress());
        Line line = new SocketLine(socket, strangerBytes);
        lines.put(ends, line);
        line.whenEnded(() -> lines.remove(ends, line));
        listening.fireChannelRead(accepted);
    }

    /** Empty if the socket has closed. */
    Optional<CallOrigin> originOf(ServerCall<?, ?> call, Metadata headers) {
        Ends ends = new Ends(
                call.getAttributes().get(Grpc.TRANSPORT_ATTR_LOCAL_ADDR),
                call.getAttributes().get(Grpc.TRANSPORT_ATTR_REMOTE_ADDR));
        return Optional.ofNullable(lines.get(ends)).map(line -> Headers.read(headers, line));
    }
}
