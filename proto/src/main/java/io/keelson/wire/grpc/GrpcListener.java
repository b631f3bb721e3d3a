package io.keelson.wire.grpc;

import static java.util.Objects.requireNonNull;

import io.grpc.BindableService;
import io.grpc.Context;
import io.grpc.HandlerRegistry;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerCall;
import io.grpc.ServerCallHandler;
import io.grpc.ServerInterceptor;
import io.grpc.ServerInterceptors;
import io.grpc.ServerMethodDefinition;
import io.grpc.ServerServiceDefinition;
import io.grpc.ServiceDescriptor;
import io.grpc.Status;
import io.grpc.netty.NettyServerBuilder;
import io.keelson.loop.Loop;
import io.keelson.model.Address;
import io.keelson.model.Answer;
import io.keelson.wire.CallOrigin;
import io.keelson.wire.Endpoint;
import io.keelson.wire.Route;
import io.keelson.wire.tls.Tls;
import io.netty.channel.ChannelOption;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A port that accepts links over gRPC. It binds first and serves later, so that a port in use is found at once. */
public final class GrpcListener implements AutoCloseable {
    private static final long KEEPALIVE_SECONDS = 15;

    private final AtomicInteger openLinks = new AtomicInteger();
    private final AtomicInteger turn = new AtomicInteger();
    private final Connections connections;
    private final int maxLinks;
    private final int maxFields;
    private final Server server;
    private volatile List<ServerServiceDefinition> services = List.of();
    private volatile @Nullable Map<String, ServerMethodDefinition<?, ?>> methods;

    /**
     * What the other ends may ask of a listener.
     *
     * @param windowBytes how much each link may send that has not been read
     * @param maxFields how many objects one message may be parsed into
     * @param strangerBytes how much a connection may send before it is {@linkplain Line#trust trusted}
     */
    public record Bounds(
            int maxLinks,
            int maxMessageBytes,
            int windowBytes,
            int maxLinksPerConnection,
            int maxFields,
            long strangerBytes) {
        /** For ends that are trusted not to abuse a connection. */
        public Bounds(int maxLinks, int maxMessageBytes, int windowBytes) {
            this(maxLinks, maxMessageBytes, windowBytes, Integer.MAX_VALUE, Integer.MAX_VALUE, Long.MAX_VALUE);
        }
    }

    private GrpcListener(InetSocketAddress address, EventLoops threads, Bounds bounds, Optional<Tls> tls) {
        this.connections = new Connections(tls.isPresent(), bounds.strangerBytes());
        this.maxLinks = bounds.maxLinks();
        this.maxFields = bounds.maxFields();
        this.server = NettyServerBuilder.forAddress(address)
                .bossEventLoopGroup(threads.group())
                .workerEventLoopGroup(threads.group())
                .channelFactory(() -> Sockets.listening(connections))
                .withChildOption(ChannelOption.WRITE_BUFFER_WATER_MARK, Sockets.WRITE_SIZES)
                .withChildOption(ChannelOption.RECVBUF_ALLOCATOR, Sockets.readSizes(bounds.windowBytes()))
                .sslContext(tls.map(Tls::accepting).orElse(null))
                .directExecutor()
                .maxConcurrentCallsPerConnection(bounds.maxLinksPerConnection())
                .flowControlWindow(bounds.windowBytes())
                .maxInboundMessageSize(bounds.maxMessageBytes())
                .keepAliveTime(KEEPALIVE_SECONDS, TimeUnit.SECONDS)
                .keepAliveTimeout(KEEPALIVE_SECONDS, TimeUnit.SECONDS)
                .fallbackHandlerRegistry(new HandlerRegistry() {
                    @Override
                    public List<ServerServiceDefinition> getServices() {
                        return services;
                    }

                    @Override
                    public @Nullable ServerMethodDefinition<?, ?> lookupMethod(
                            String name, @Nullable String authority) {
                        Map<String, ServerMethodDefinition<?, ?>> served = methods;
                        return served == null ? notServedYet(name) : served.get(name);
                    }
                })
                .build();
    }

    /** Binds the port. Its sockets are read and written on these threads. */
    public static GrpcListener bind(Address address, EventLoops threads, Bounds bounds, Optional<Tls> tls)
            throws IOException {
        var listener = new GrpcListener(new InetSocketAddress(address.host(), address.port()), threads, bounds, tls);
        listener.server.start();
        return listener;
    }

    public int port() {
        return server.getPort();
    }

    public int openLinks() {
        return openLinks.get();
    }

    /** Until this is called, every link is ended with word that the node is starting. */
    public void serve(List<Endpoint<?, ?>> endpoints) {
        serve(endpoints, List.of());
    }

    /** The same, with services that gRPC's own libraries implement. */
    public void serve(List<Endpoint<?, ?>> endpoints, List<BindableService> others) {
        List<ServerServiceDefinition> all = new ArrayList<>();
        endpoints.stream()
                .collect(Collectors.groupingBy(
                        endpoint -> requireNonNull(endpoint.route().method().getServiceName())))
                .forEach((name, routes) -> all.add(serviceOf(name, routes)));
        Counting counting = new Counting();
        others.forEach(other -> all.add(ServerInterceptors.intercept(other, counting)));
        services = List.copyOf(all);
        methods = all.stream()
                .flatMap(service -> service.getMethods().stream())
                .collect(Collectors.toUnmodifiableMap(
                        method -> method.getMethodDescriptor().getFullMethodName(), method -> method));
    }

    /** A method's schema is also that of its service, and is what reflection shows. */
    private ServerServiceDefinition serviceOf(String name, List<Endpoint<?, ?>> endpoints) {
        ServiceDescriptor.Builder descriptor = ServiceDescriptor.newBuilder(name)
                .setSchemaDescriptor(endpoints.get(0).route().method().getSchemaDescriptor());
        List<ServerMethodDefinition<?, ?>> definitions = endpoints.stream()
                .<ServerMethodDefinition<?, ?>>map(this::definitionOf)
                .toList();
        definitions.forEach(method -> descriptor.addMethod(method.getMethodDescriptor()));
        ServerServiceDefinition.Builder service = ServerServiceDefinition.builder(descriptor.build());
        definitions.forEach(service::addMethod);
        return service.build();
    }

    private <Q, R> ServerMethodDefinition<Answer<Q>, R> definitionOf(Endpoint<Q, R> endpoint) {
        MethodDescriptor<Q, R> method = endpoint.route().method();
        return ServerMethodDefinition.create(
                method.toBuilder(
                                new WaryMarshaller<>(method.getRequestMarshaller(), maxFields),
                                method.getResponseMarshaller())
                        .build(),
                (call, headers) -> connections
                        .originOf(call, headers)
                        .map(origin -> admit(call, () -> accept(endpoint, call, origin)))
                        .orElseGet(() -> turnAway(call, Status.UNAVAILABLE)));
    }

    /** No message is read or written, so any route's marshallers will do. */
    private static ServerMethodDefinition<?, ?> notServedYet(String name) {
        return ServerMethodDefinition.create(
                Route.PRODUCE.method().toBuilder().setFullMethodName(name).build(),
                (call, headers) ->
                        turnAway(call, Status.UNAVAILABLE.withDescription("The node is starting. Try again shortly")));
    }

    private static <Q> ServerCall.Listener<Q> turnAway(ServerCall<Q, ?> call, Status status) {
        call.close(status, new Metadata());
        return new ServerCall.Listener<>() {};
    }

    /** Whoever starts the call must count it out again. */
    private <Q> ServerCall.Listener<Q> admit(ServerCall<Q, ?> call, Supplier<ServerCall.Listener<Q>> start) {
        if (openLinks.incrementAndGet() > maxLinks) {
            openLinks.decrementAndGet();
            String reason =
                    "The node already serves " + maxLinks + " streams. Close some clients, or raise max.connections.";
            return turnAway(call, Status.ABORTED.withDescription(reason));
        }
        return start.get();
    }

    private <Q, R> ServerCall.Listener<Answer<Q>> accept(
            Endpoint<Q, R> endpoint, ServerCall<Answer<Q>, R> call, CallOrigin origin) {
        Loop loop = ownerAmong(endpoint.loops());
        return new AcceptedLink<>(loop, call, origin, openLinks::decrementAndGet).start(endpoint.acceptor());
    }

    /** The loop that reads the socket if it is one of them, which saves a hand-off for every message. */
    private Loop ownerAmong(List<Loop> loops) {
        return loops.stream()
                .filter(NettyLoop::isCurrent)
                .findFirst()
                .orElseGet(() -> loops.get(Math.floorMod(turn.getAndIncrement(), loops.size())));
    }

    /** Frees the port and breaks every link. */
    @Override
    public void close() {
        server.shutdownNow();
    }

    /** Holds the libraries' services, which take no login, to a share of the limit on links. */
    private final class Counting implements ServerInterceptor {
        private static final int SHARES = 10;

        private final AtomicInteger open = new AtomicInteger();

        @Override
        public <Q, R> ServerCall.Listener<Q> interceptCall(
                ServerCall<Q, R> call, Metadata headers, ServerCallHandler<Q, R> next) {
            if (open.get() > maxLinks / SHARES) {
                return turnAway(
                        call,
                        Status.ABORTED.withDescription("Health and reflection have a tenth of max.connections,"
                                + " and it is in use. Close some."));
            }
            return admit(call, () -> {
                open.incrementAndGet();
                // A call's context is cancelled however the call ends.
                Context.current()
                        .addListener(
                                ended -> {
                                    open.decrementAndGet();
                                    openLinks.decrementAndGet();
                                },
                                Runnable::run);
                return next.startCall(call, headers);
            });
        }
    }
}
