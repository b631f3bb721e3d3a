package io.keelson.server;

import static java.util.Objects.requireNonNull;

import com.codahale.metrics.MetricRegistry;
import io.keelson.broker.Distribution;
import io.keelson.broker.Node;
import io.keelson.broker.NodeConfig;
import io.keelson.broker.NodeEnvironment;
import io.keelson.broker.Station;
import io.keelson.broker.access.AccessEnvironment;
import io.keelson.console.Console;
import io.keelson.console.Observatory;
import io.keelson.kafka.KafkaListener;
import io.keelson.log.disk.FileDisk;
import io.keelson.loop.Loop;
import io.keelson.model.Address;
import io.keelson.model.CannotRunException;
import io.keelson.model.Limits;
import io.keelson.model.RefusedException;
import io.keelson.model.UserText;
import io.keelson.quorum.store.RocksRaftStore;
import io.keelson.server.api.ClientApi;
import io.keelson.settings.ListenerAddress;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.TlsSettings;
import io.keelson.wire.Endpoint;
import io.keelson.wire.grpc.GrpcListener;
import io.keelson.wire.tls.Tls;
import java.io.IOException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running node in this process. A fault that it cannot go on from halts the process. */
public final class Server {
    private static final Logger LOG = LoggerFactory.getLogger(Server.class);
    private static final long STOP_SECONDS = 30;
    private static final int CLIENT_WINDOW_BYTES = 512 << 10;
    private static final int CLIENT_LINKS_PER_CONNECTION = 100;
    private static final int CLIENT_FIELDS = 400_000;

    /** A call's first window may arrive while its password is being checked. */
    private static final int STRANGER_BYTES = 4 * CLIENT_WINDOW_BYTES;

    private static final GrpcListener.Bounds PEER_BOUNDS =
            new GrpcListener.Bounds(10_000, Limits.MAX_NODE_MESSAGE_BYTES, 4 << 20);

    /** Closed last to first. */
    private final Deque<Runnable> toClose = new ArrayDeque<>();

    private final NodeConfig config;
    private final Path propertiesFile;

    private Server(Path propertiesFile) {
        this.config = NodeFile.read(propertiesFile);
        this.propertiesFile = propertiesFile;
    }

    /**
     * Starts the node that the file describes. It joins its cluster in the background.
     *
     * @throws CannotRunException if a setting is wrong, or a port or the data folder cannot be had
     */
    public static Server start(Path propertiesFile) {
        Server server = new Server(propertiesFile);
        try {
            server.open();
        } catch (RefusedException wrong) {
            server.stop();
            throw NodeFile.refusing(propertiesFile, wrong);
        } catch (RuntimeException failure) {
            server.stop();
            throw failure;
        }
        return server;
    }

    /** Hands leadership over, syncs everything and frees the ports and the folder. Blocks. */
    public synchronized void stop() {
        while (!toClose.isEmpty()) {
            toClose.pop().run();
        }
    }

    private void open() {
        AtomicReference<@Nullable RocksRaftStore> raftStore = new AtomicReference<>();
        toClose.push(() -> Optional.ofNullable(raftStore.get()).ifPresent(Server::close));
        Safeguards safeguards = new Safeguards(config, NodeFile.folderOf(propertiesFile));
        safeguards.requireNoOpenDoor();
        Optional<Tls> peerTls = tlsOf(ListenerAddress.Name.PEER, Tls.Use.PEERS);
        Optional<Tls> clientTls = tlsOf(ListenerAddress.Name.CLIENT, Tls.Use.GRPC_PORT);
        Optional<Tls> kafkaTls = tlsOf(ListenerAddress.Name.KAFKA, Tls.Use.KAFKA_PORT);
        Threads threads = new Threads(config.settings(), peerTls);
        toClose.push(threads::close);

        // The ports come first, so that a second node on the same ones writes nothing.
        GrpcListener clients =
                bind(ListenerAddress.Name.CLIENT, at -> GrpcListener.bind(at, threads.data, clientBounds(), clientTls));
        toClose.push(clients::close);
        GrpcListener peers =
                bind(ListenerAddress.Name.PEER, at -> GrpcListener.bind(at, threads.peerSockets, PEER_BOUNDS, peerTls));
        toClose.push(peers::close);
        Optional<KafkaListener> kafka = config.listens(ListenerAddress.Name.KAFKA)
                ? Optional.of(bind(ListenerAddress.Name.KAFKA, at -> KafkaListener.bind(at, threads.data, kafkaTls)))
                : Optional.empty();
        kafka.ifPresent(listener -> toClose.push(listener::close));

        Optional<Console> console = openConsole();

        MetricRegistry metrics = Distribution.newRegistry();
        metrics.registerGauge("server.client.streams", clients::openLinks);
        Node node = new Node(config, environmentOf(threads, raftStore, accessOf(safeguards, threads), metrics));
        node.start();
        toClose.push(() -> stop(node));

        peers.serve(Stream.concat(node.peerEndpoints().stream(), ClientApi.forConsoles(node.stations()).stream())
                .toList());
        serve(clients, node.stations());
        LOG.info(
                "Node {} {} listens for clients on {} and for peers on {}",
                config.nodeId(),
                config.roles(),
                config.listener(ListenerAddress.Name.CLIENT),
                config.listener(ListenerAddress.Name.PEER));
        kafka.ifPresent(listener -> {
            listener.serve(node.stations(), config.settings(), metrics);
            LOG.info("Listening for Kafka's clients on {}", config.listener(ListenerAddress.Name.KAFKA));
        });
        observe(node, threads, peerTls, metrics, console);
        config.pidFile().map(PidFile::write).ifPresent(file -> toClose.addLast(file::close));
        toClose.push(Jmx.publish(metrics, config.nodeId())::close);
    }

    private Optional<Console> openConsole() {
        if (!config.listens(ListenerAddress.Name.HTTP)) {
            return Optional.empty();
        }
        Optional<Tls> tls = tlsOf(ListenerAddress.Name.HTTP, Tls.Use.HTTP_PORT);
        Console console = bind(ListenerAddress.Name.HTTP, at -> Console.bind(at, tls, Threads::halt));
        toClose.push(console::close);
        return Optional.of(console);
    }

    private void observe(
            Node node, Threads threads, Optional<Tls> peerTls, MetricRegistry metrics, Optional<Console> console) {
        Map<String, List<Loop>> loops = Map.of(
                "control", threads.control.loops(), "peer", threads.peerSockets.loops(), "data", threads.data.loops());
        Observatory observatory = new Observatory(config, node, loops, peerTls, metrics);
        toClose.push(observatory::close);
        console.ifPresent(open -> {
            open.serve(config, node, observatory);
            LOG.info("Serving the console and metrics on {}", config.listener(ListenerAddress.Name.HTTP));
        });
    }

    private GrpcListener.Bounds clientBounds() {
        return new GrpcListener.Bounds(
                config.settings().get(NodeSettings.MAX_CONNECTIONS),
                Limits.MAX_REQUEST_BYTES,
                CLIENT_WINDOW_BYTES,
                CLIENT_LINKS_PER_CONNECTION,
                CLIENT_FIELDS,
                STRANGER_BYTES);
    }

    private void serve(GrpcListener clients, List<Station> stations) {
        List<Endpoint<?, ?>> endpoints = ClientApi.endpoints(stations);
        StandardServices standard = new StandardServices(stations.get(0), endpoints);
        toClose.push(standard::close);
        clients.serve(endpoints, standard.all());
    }

    private AccessEnvironment accessOf(Safeguards safeguards, Threads threads) {
        SecureRandom secrets = new SecureRandom();
        Optional<AuditFile> audit = safeguards.auditFile();
        audit.ifPresent(file -> toClose.push(file::close));
        return new AccessEnvironment(
                threads.logins,
                secrets,
                audit.map(file -> file),
                safeguards.kerberos(),
                safeguards.firstAdmin(secrets));
    }

    private static NodeEnvironment environmentOf(
            Threads threads,
            AtomicReference<@Nullable RocksRaftStore> raftStore,
            AccessEnvironment access,
            MetricRegistry metrics) {
        return new NodeEnvironment(
                Threads.lanesOf(threads.control).get(0),
                Threads.lanesOf(threads.data),
                new FileDisk(),
                threads.logDisk,
                threads.quorumDisk,
                (folder, raft) -> requireNonNull(raftStore.updateAndGet(none -> RocksRaftStore.open(folder, raft))),
                new SecureRandom(),
                access,
                metrics);
    }

    private Optional<Tls> tlsOf(ListenerAddress.Name listener, Tls.Use use) {
        if (!config.listens(listener)
                || !TlsSettings.protocolOf(listener, config.settings()).hasTls()) {
            return Optional.empty();
        }
        Tls tls = new Tls(use, config.settings(), NodeFile.folderOf(propertiesFile));
        toClose.push(tls::close);
        return Optional.of(tls);
    }

    private <T> T bind(ListenerAddress.Name name, Binding<T> binding) {
        Address address = config.listener(name);
        try {
            return binding.to(address);
        } catch (IOException failure) {
            String cause = String.valueOf(
                    Objects.requireNonNullElse(failure.getCause(), failure).getMessage());
            String causeAndRemedy = cause.contains("in use")
                    ? "the port is in use. Stop the program that has it, which may be this node, or change listeners."
                    : UserText.escape(cause)
                            + ". In listeners, give an address of this machine and a port that this user may open.";
            throw new CannotRunException(
                    "Cannot open the %s listener on %s: %s".formatted(name, address, causeAndRemedy), failure);
        }
    }

    private static void close(RocksRaftStore store) {
        try {
            store.close();
        } catch (IOException cause) {
            LOG.warn("Could not close the metadata store, whose writes are all synced: {}", cause.toString());
        }
    }

    private void stop(Node node) {
        LOG.info("Stopping: handing over leadership");
        CompletableFuture<Boolean> stopped = new CompletableFuture<>();
        node.stop(() -> stopped.complete(true));
        if (stopped.completeOnTimeout(false, STOP_SECONDS, TimeUnit.SECONDS).join()) {
            LOG.info("Stopped");
        } else {
            LOG.warn(
                    "Gave up waiting for the disk after {} s. The next start will recover as after a crash.",
                    STOP_SECONDS);
        }
    }

    private interface Binding<T> {
        T to(Address address) throws IOException;
    }
}
