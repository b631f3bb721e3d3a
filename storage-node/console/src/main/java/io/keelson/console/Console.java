package io.keelson.console;

import io.keelson.broker.Node;
import io.keelson.broker.NodeConfig;
import io.keelson.console.http.HttpException;
import io.keelson.console.http.HttpListener;
import io.keelson.console.http.Request;
import io.keelson.console.http.Response;
import io.keelson.model.Address;
import io.keelson.wire.tls.Tls;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node's HTTP port. It binds first and serves later, and answers probes from the start. Thread-safe. */
public final class Console implements AutoCloseable {
    private static final String LIVE = "/health/live";
    private static final String READY = "/health/ready";

    private record Serving(Probes probes, Router router) {}

    private final Workers workers = new Workers();
    private final HttpListener listener;
    private volatile @Nullable Serving serving;

    private Console(Address address, Optional<Tls> tls, Consumer<Throwable> onFatal) throws IOException {
        listener = HttpListener.bind(address, tls, this::handle, onFatal);
    }

    public static Console bind(Address address, Optional<Tls> tls, Consumer<Throwable> onFatal) throws IOException {
        return new Console(address, tls, onFatal);
    }

    /** Every route but the pages' files: a method, a space and a path. */
    public static List<String> routes() {
        return Stream.concat(Stream.of("GET " + LIVE, "GET " + READY), Router.routes())
                .sorted()
                .toList();
    }

    public void serve(NodeConfig config, Node node, Observatory observatory) {
        serving = new Serving(
                new Probes(node, observatory.loops()),
                new Router(config, node.stations().get(0), observatory.desks(), observatory.scrapes(), workers));
    }

    @Override
    public void close() {
        listener.close();
        workers.close();
    }

    private void handle(Request request, Consumer<Response> reply) {
        Serving now = serving;
        boolean asksReadiness = request.path().equals(READY);
        try {
            if (asksReadiness || request.path().equals(LIVE)) {
                reply.accept(
                        now == null
                                ? Probes.beforeStart(asksReadiness)
                                : asksReadiness ? now.probes.ready() : now.probes.live());
            } else if (now == null) {
                reply.accept(Response.text(503, "The node is starting. Try again shortly."));
            } else {
                now.router.route(request, reply);
            }
        } catch (HttpException refused) {
            reply.accept(refused.response());
        }
    }
}
