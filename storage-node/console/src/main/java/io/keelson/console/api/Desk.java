package io.keelson.console.api;

import io.keelson.client.Admin;
import io.keelson.client.Consumer;
import io.keelson.client.Producer;
import io.keelson.client.threaded.InsideClients;
import io.keelson.tools.Clients;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The SDK's clients with which the console acts for one principal. They go to the nodes' peer ports under its mandate,
 * so every node checks, audits and throttles them as it would that principal's own. Thread-safe.
 */
public final class Desk implements Clients {
    /** Someone is waiting, and a worker is taken. */
    private static final String TIMEOUT_MILLIS = "5000";

    private final InsideClients clients;
    private final String bootstrap;
    private final Admin admin;
    private @Nullable Consumer<byte[], byte[]> reader;

    Desk(InsideClients clients, String bootstrap) {
        this.clients = clients;
        this.bootstrap = bootstrap;
        this.admin = clients.admin(with(Map.of(), Map.of()));
    }

    public Admin admin() {
        return admin;
    }

    @Override
    public Consumer<byte[], byte[]> consumer(Map<String, String> settings) {
        return clients.consumer(with(
                settings,
                Map.of("fetch.max.bytes", "1048576", "max.partition.fetch.bytes", "65536", "max.poll.records", "100")));
    }

    @Override
    public Producer<byte[], byte[]> producer(Map<String, String> settings) {
        return clients.producer(with(
                settings,
                Map.of(
                        "max.block.ms",
                        TIMEOUT_MILLIS,
                        "request.timeout.ms",
                        TIMEOUT_MILLIS,
                        "delivery.timeout.ms",
                        "10000",
                        "buffer.memory",
                        "16777216")));
    }

    /** Lends a consumer with nothing assigned. It is kept, since a page that follows a topic comes back each second. */
    synchronized <T> T read(Function<Consumer<byte[], byte[]>, T> reading) {
        if (reader == null) {
            reader = consumer(Map.of("isolation.level", "read_committed", "auto.offset.reset", "earliest"));
        }
        try {
            return reading.apply(reader);
        } finally {
            reader.assign(List.of());
        }
    }

    synchronized void close() {
        admin.close();
        if (reader != null) {
            reader.close();
        }
    }

    private Map<String, String> with(Map<String, String> settings, Map<String, String> limits) {
        Map<String, String> all = new TreeMap<>(Map.of(
                "bootstrap.servers",
                bootstrap,
                "client.id",
                Desks.CLIENT_ID,
                "default.api.timeout.ms",
                TIMEOUT_MILLIS));
        all.putAll(limits);
        all.putAll(settings);
        return all;
    }
}
