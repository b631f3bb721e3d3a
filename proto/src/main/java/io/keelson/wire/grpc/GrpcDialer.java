package io.keelson.wire.grpc;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.netty.NettyChannelBuilder;
import io.keelson.model.Address;
import io.keelson.model.Limits;
import io.keelson.wire.Closure;
import io.keelson.wire.Dialer;
import io.keelson.wire.Link;
import io.keelson.wire.Route;
import io.netty.channel.ChannelOption;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Dials over gRPC for one loop. A stream gets a connection of its own, so that none waits behind another, and single
 * calls to an address share one. A connection that has failed is thrown away: gRPC would back off for seconds, and go
 * on using the address that it had resolved.
 */
final class GrpcDialer implements Dialer {
    private static final int WINDOW_BYTES = 4 << 20;

    /** A client that kept trying an old password would keep out the others of its user and its address. */
    private static final long DENIAL_MILLIS = 5000;

    private final NettyLoop loop;
    private final Dialling self;
    /** Those that have not terminated, and so still need the loop's thread. */
    private final Set<ManagedChannel> channels = new HashSet<>();

    private final Map<Address, Connection> shared = new HashMap<>();

    private final Map<Address, Closure> denials = new HashMap<>();

    /** {@code escort} begins each of its links, or ends it. */
    private record Connection(ManagedChannel channel, Consumer<DialledLink<?, ?>> escort) {}

    GrpcDialer(NettyLoop loop, Dialling self) {
        this.self = self;
        this.loop = loop;
    }

    @Override
    public <Q, R> Link<Q> dial(Address named, Route<Q, R> route, Link.Listener<R> listener) {
        Address address =
                self.detour().map(detour -> detour.peerAddresses().apply(named)).orElse(named);
        Connection connection = route.isUnary() ? shared.computeIfAbsent(address, this::connect) : connect(address);
        ManagedChannel channel = connection.channel;
        DialledLink.Release release = answered -> {
            if (!route.isUnary()) {
                channel.shutdownNow();
            } else if (!answered && shared.remove(address, connection)) {
                channel.shutdown();
            }
        };
        var link = new DialledLink<>(
                loop, channel.newCall(route.method(), CallOptions.DEFAULT), route.isUnary(), release, listener);
        connection.escort.accept(link);
        return link;
    }

    /** Closes every connection, and returns whether all have ended. */
    boolean close() {
        List.copyOf(channels).forEach(ManagedChannel::shutdownNow);
        return channels.stream().allMatch(ManagedChannel::isTerminated);
    }

    private Connection connect(Address address) {
        channels.removeIf(ManagedChannel::isTerminated);
        NettyChannelBuilder builder = NettyChannelBuilder.forAddress(address.host(), address.port())
                .overrideAuthority("keelson")
                .eventLoopGroup(loop.thread())
                .channelType(Sockets.dialling())
                .withOption(ChannelOption.WRITE_BUFFER_WATER_MARK, Sockets.WRITE_SIZES)
                .withOption(ChannelOption.RECVBUF_ALLOCATOR, Sockets.readSizes(WINDOW_BYTES))
                .directExecutor()
                .proxyDetector(target -> null)
                .disableServiceConfigLookUp()
                .disableRetry()
                .flowControlWindow(WINDOW_BYTES)
                .maxInboundMessageSize(Limits.MAX_NODE_MESSAGE_BYTES);
        ManagedChannel channel = self.tls()
                .map(tls -> builder.sslContext(tls.dialling(address)))
                .orElseGet(builder::usePlaintext)
                .build();
        channels.add(channel);
        return new Connection(channel, escortFor(channel, address));
    }

    private Consumer<DialledLink<?, ?>> escortFor(ManagedChannel channel, Address address) {
        Closure denial = denials.get(address);
        if (denial != null) {
            return link -> link.postClosed(denial);
        }
        if (self.credentials().isEmpty()) {
            String mandate =
                    self.detour().map(detour -> detour.mandate().header()).orElse("");
            return link -> link.begin(Headers.of(mandate, self.clientId()));
        }
        Consumer<Closure> onDenied = closure -> {
            denials.put(address, closure);
            loop.schedule(DENIAL_MILLIS, () -> denials.remove(address));
        };
        return new Login(loop, channel, self.credentials().get(), address.host(), self.clientId(), onDenied)::escort;
    }
}
