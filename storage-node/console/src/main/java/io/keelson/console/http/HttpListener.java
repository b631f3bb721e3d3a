package io.keelson.console.http;

import io.keelson.loop.Loop;
import io.keelson.model.Address;
import io.keelson.wire.grpc.EventLoops;
import io.keelson.wire.tls.Tls;
import io.netty.channel.Channel;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.handler.ssl.OptionalSslHandler;
import java.io.IOException;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;

/**
 * A port that speaks HTTP/1.1. It has a loop of its own, so that it answers probes whatever the node's loops are doing.
 */
public final class HttpListener implements AutoCloseable {
    private static final int MAX_CONNECTIONS = 256;
    private static final int MAX_HEAD_BYTES = 16 << 10;

    /** Answers requests. It is called on the listener's loop and must not block. It may answer on any thread. */
    public interface Handler {
        void handle(Request request, Consumer<Response> reply);
    }

    private final EventLoops threads;
    private final Optional<Tls> tls;
    private final Handler handler;

    /** Apart, since anyone can announce a large body, and only those who are let in get one. */
    private final Allowance arriving = new Allowance();

    private final Allowance leaving = new Allowance();
    private final Set<HttpConnection> connections = new LinkedHashSet<>();

    private HttpListener(Optional<Tls> tls, Handler handler, Consumer<Throwable> onFatal) {
        this.threads = EventLoops.start("keelson-http", 1, true, onFatal);
        this.tls = tls;
        this.handler = handler;
    }

    public static HttpListener bind(Address address, Optional<Tls> tls, Handler handler, Consumer<Throwable> onFatal)
            throws IOException {
        HttpListener listener = new HttpListener(tls, handler, onFatal);
        try {
            listener.threads.listen(address, listener::accept);
            return listener;
        } catch (IOException failure) {
            listener.close();
            throw failure;
        }
    }

    @Override
    public void close() {
        threads.close();
    }

    @SuppressWarnings("FutureReturnValueIgnored")
    private void accept(Loop loop, Channel socket) {
        if (connections.size() >= MAX_CONNECTIONS && !closeIdlest()) {
            socket.close();
            return;
        }
        HttpConnection connection = new HttpConnection(loop, socket, handler, arriving.newShare(), leaving.newShare());
        connections.add(connection);
        socket.closeFuture().addListener(closed -> connections.remove(connection));
        // Optional, so that whoever has typed http is told to type https.
        tls.ifPresent(own -> socket.pipeline().addLast(new OptionalSslHandler(own.accepting())));
        socket.pipeline()
                .addLast(
                        new HttpServerCodec(new HttpDecoderConfig()
                                .setMaxInitialLineLength(MAX_HEAD_BYTES)
                                .setMaxHeaderSize(MAX_HEAD_BYTES)),
                        connection);
    }

    /** Otherwise idle sockets could keep a probe out, and get the node restarted. */
    private boolean closeIdlest() {
        Optional<HttpConnection> idlest = connections.stream()
                .filter(each -> each.idleSinceMillis().isPresent())
                .min(Comparator.comparingLong(each -> each.idleSinceMillis().orElseThrow()));
        idlest.ifPresent(connections::remove);
        idlest.ifPresent(HttpConnection::close);
        return idlest.isPresent();
    }
}
