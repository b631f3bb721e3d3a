package io.keelson.wire.grpc;

import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.ServerChannel;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;

/** Chooses epoll where it is to be had, and the JDK's selectors elsewhere. */
final class Sockets {
    /** With Netty's 64 KiB, a flood would take eight times as many system calls. */
    static final WriteBufferWaterMark WRITE_SIZES = new WriteBufferWaterMark(256 << 10, 512 << 10);

    private static final int LEAST_READ_BYTES = 64;
    private static final int FIRST_READ_BYTES = 2048;

    private Sockets() {}

    /** Reads grow with the traffic, up to an eighth of what the other end may send ahead. */
    static RecvByteBufAllocator readSizes(int windowBytes) {
        return new AdaptiveRecvByteBufAllocator(
                LEAST_READ_BYTES, FIRST_READ_BYTES, Math.max(FIRST_READ_BYTES, windowBytes / 8));
    }

    static IoHandlerFactory ioHandlers() {
        return Epoll.isAvailable() ? EpollIoHandler.newFactory() : NioIoHandler.newFactory();
    }

    static Class<? extends Channel> dialling() {
        return Epoll.isAvailable() ? EpollSocketChannel.class : NioSocketChannel.class;
    }

    static ServerChannel listening() {
        return Epoll.isAvailable() ? new EpollServerSocketChannel() : new NioServerSocketChannel();
    }

    static ServerChannel listening(Connections accepted) {
        ServerChannel socket = listening();
        socket.pipeline().addFirst(accepted);
        return socket;
    }
}
