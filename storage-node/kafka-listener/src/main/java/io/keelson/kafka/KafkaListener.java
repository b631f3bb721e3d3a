package io.keelson.kafka;

import com.codahale.metrics.MetricRegistry;
import io.keelson.broker.Station;
import io.keelson.kafka.socket.Switchboard;
import io.keelson.loop.Loop;
import io.keelson.model.Address;
import io.keelson.settings.Settings;
import io.keelson.wire.grpc.EventLoops;
import io.keelson.wire.tls.Tls;
import io.netty.channel.Channel;
import io.netty.handler.ssl.OptionalSslHandler;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The port for Kafka's clients. It binds first and serves later, so that a port in use is found at once. */
public final class KafkaListener implements AutoCloseable {
    private final Optional<Tls> tls;
    private final Channel port;
    private volatile Map<Loop, Switchboard> switchboards = Map.of();

    private KafkaListener(Address address, EventLoops threads, Optional<Tls> tls) throws IOException {
        this.tls = tls;
        port = threads.listen(address, this::accept);
    }

    /** Binds the port. Its sockets are read and written on these threads, which must be the node's data loops. */
    public static KafkaListener bind(Address address, EventLoops threads, Optional<Tls> tls) throws IOException {
        return new KafkaListener(address, threads, tls);
    }

    /** Until this is called, every connection is closed at once. */
    public void serve(List<Station> stations, Settings settings, MetricRegistry metrics) {
        switchboards = stations.stream()
                .collect(Collectors.toUnmodifiableMap(
                        Station::loop,
                        station -> new Switchboard(station, KafkaApis.ALL, settings, stations.size(), metrics)));
    }

    /** Frees the port. The connections end with their loops. */
    @Override
    public void close() {
        port.close().awaitUninterruptibly();
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void accept(Loop loop, Channel socket) {
        Switchboard switchboard = switchboards.get(loop);
        if (switchboard == null) {
            socket.close();
        } else {
            // A client that speaks none gets as far as being told so.
            tls.ifPresent(own -> socket.pipeline().addLast(new OptionalSslHandler(own.accepting())));
            switchboard.accept(socket);
        }
    }
}
