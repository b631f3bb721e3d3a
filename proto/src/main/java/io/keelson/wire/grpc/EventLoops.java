package io.keelson.wire.grpc;

import static java.util.Objects.requireNonNull;

import io.keelson.loop.Loop;
import io.keelson.model.Address;
import io.keelson.wire.Dialer;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadFactory;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** Threads that each run a {@link Loop} and the sockets of its links, so that a message needs no hand-off. */
public final class EventLoops implements AutoCloseable {
    private static final long CLOSE_TIMEOUT_MILLIS = 2000;

    private final EventLoopGroup group;
    private final Map<NettyLoop, GrpcDialer> dialers = new LinkedHashMap<>();

    private EventLoops(EventLoopGroup group, Dialling dialling, Consumer<Throwable> onFatal) {
        this.group = group;
        group.forEach(thread -> {
            NettyLoop loop = new NettyLoop((EventLoop) thread, onFatal);
            dialers.put(loop, new GrpcDialer(loop, dialling));
        });
    }

    /** Whatever a task throws goes to {@code onFatal}, on the loop's thread. */
    public static EventLoops start(String threadName, int count, boolean daemon, Consumer<Throwable> onFatal) {
        return start(threadName, count, daemon, Dialling.ANONYMOUS, onFatal);
    }

    /** The same, with dialers that speak TLS or log in. */
    public static EventLoops start(
            String threadName, int count, boolean daemon, Dialling dialling, Consumer<Throwable> onFatal) {
        ThreadFactory threads = new DefaultThreadFactory(threadName, daemon);
        return new EventLoops(new MultiThreadIoEventLoopGroup(count, threads, Sockets.ioHandlers()), dialling, onFatal);
    }

    public List<Loop> loops() {
        return List.copyOf(dialers.keySet());
    }

    /** The dialer whose links belong to this loop, which must be one of {@link #loops}. */
    public Dialer dialer(Loop loop) {
        return requireNonNull(dialers.get(loop));
    }

    /** Whether the caller is on one of these threads, where it must not block. */
    public boolean ownsCurrentThread() {
        return dialers.keySet().stream().anyMatch(NettyLoop::isCurrent);
    }

    /** Binds a port that does not speak gRPC. Each socket that it accepts is handed over on the loop that reads it. */
    public Channel listen(Address address, BiConsumer<Loop, Channel> onAccepted) throws IOException {
        ChannelFuture bound = new ServerBootstrap()
                .group(group)
                .channelFactory((ChannelFactory<ServerChannel>) Sockets::listening)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel socket) {
                        onAccepted.accept(
                                loops().stream()
                                        .filter(NettyLoop::isCurrent)
                                        .findFirst()
                                        .orElseThrow(),
                                socket);
                    }
                })
                .bind(new InetSocketAddress(address.host(), address.port()))
                .awaitUninterruptibly();
        if (!bound.isSuccess()) {
            throw new IOException("Cannot bind " + address, bound.cause());
        }
        return bound.channel();
    }

    EventLoopGroup group() {
        return group;
    }

    /** Closes every dialled link and ends the threads. Waits for that, unless called on one of them. */
    @Override
    public void close() {
        dialers.forEach((loop, dialer) -> loop.close(dialer::close, CLOSE_TIMEOUT_MILLIS));
        if (!ownsCurrentThread()) {
            group.terminationFuture().awaitUninterruptibly(2 * CLOSE_TIMEOUT_MILLIS);
        }
    }
}
