package io.keelson.chaos.cluster;

import io.keelson.chaos.history.Anomaly;
import io.keelson.chaos.network.Cuts;
import io.keelson.chaos.network.Interception;
import io.keelson.chaos.network.PeerProxy;
import io.keelson.dev.DevLayout;
import io.keelson.dev.DevNode;
import io.keelson.dev.DevSecurity;
import io.keelson.model.CannotRunException;
import io.keelson.settings.ClientSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Nodes on free loopback ports that reach each other only through proxies. Owned by the thread that runs the faults.
 */
public final class LocalCluster implements AutoCloseable {
    private static final long START_TIMEOUT_MILLIS = 60_000;
    private static final long START_POLL_MILLIS = 2;

    /** A node here lives for seconds, which is too short for the optimizing compiler to repay its work. */
    private static final List<String> JVM_OPTIONS = List.of("-XX:TieredStopAtLevel=1", "-XX:-UsePerfData");

    private final DevLayout layout;
    private final Cuts cuts = new Cuts();
    private final Interception interception;
    private final Map<String, String> credentials;
    private final List<NodeProcess> nodes;
    private final List<Anomaly> anomalies = new ArrayList<>();
    private volatile @Nullable String proxyFailure;

    /** Writes the nodes' files. They start with the first {@link #heal}. */
    public LocalCluster(Path folder, int nodeCount, Path launcher, Map<String, String> settings, boolean isSecure)
            throws IOException {
        layout = DevLayout.onFreePorts(folder, nodeCount).behindProxies();
        DevSecurity security = DevSecurity.in(folder);
        Map<String, String> all = new HashMap<>(isSecure ? security.prepare().nodeSettings() : Map.of());
        all.putAll(settings);
        layout.prepare(all, JVM_OPTIONS);
        interception = isSecure ? Interception.with(security) : Interception.NONE;
        credentials = isSecure ? security.adminSettings() : Map.of();
        nodes = layout.nodes().stream()
                .map(place -> new NodeProcess(place, launcher, proxyBefore(place), anomalies::add))
                .toList();
    }

    public String bootstrap() {
        return layout.bootstrap();
    }

    /** The settings with which a client finds it, and gets in. */
    public Map<String, String> clientSettings() {
        Map<String, String> settings = new HashMap<>(credentials);
        settings.put(ClientSettings.BOOTSTRAP_SERVERS.name(), bootstrap());
        return settings;
    }

    public String kafkaBootstrap() {
        return layout.kafkaBootstrap();
    }

    public int voterCount() {
        return layout.voterCount();
    }

    /** In order of id, from 1. */
    public List<NodeProcess> nodes() {
        return nodes;
    }

    public NodeProcess node(int id) {
        return nodes.get(id - 1);
    }

    public Cuts cuts() {
        return cuts;
    }

    /** Sends SIGKILL to all of them at once, and waits. */
    public void kill(List<NodeProcess> victims) {
        victims.forEach(NodeProcess::kill);
        victims.forEach(NodeProcess::collect);
    }

    /** Sends SIGTERM to all of them at once, and waits. */
    public void terminate(List<NodeProcess> victims) throws InterruptedException {
        victims.forEach(NodeProcess::terminate);
        for (NodeProcess victim : victims) {
            victim.awaitEnd();
        }
    }

    /** Resumes or starts these nodes, and waits until they listen. */
    public void revive(List<NodeProcess> some) throws IOException, InterruptedException {
        for (NodeProcess node : some) {
            node.revive();
        }
        BooleanSupplier areListening =
                () -> some.stream().filter(NodeProcess::isStarting).toList().isEmpty();
        if (!Patience.await(START_TIMEOUT_MILLIS, START_POLL_MILLIS, areListening)) {
            anomalies.add(new Anomaly(
                    Anomaly.Kind.STUCK, "a node did not open its ports within " + START_TIMEOUT_MILLIS / 1000 + " s"));
        }
    }

    /** Mends every link and revives every node. */
    public void heal() throws IOException, InterruptedException {
        cuts.mendAll();
        revive(nodes);
    }

    /**
     * What the processes have done wrong so far.
     *
     * @throws CannotRunException if a proxy has failed, which makes the run worthless
     */
    public List<Anomaly> anomalies() {
        String failure = proxyFailure;
        if (failure != null) {
            throw new CannotRunException(failure);
        }
        nodes.forEach(NodeProcess::inspect);
        return List.copyOf(anomalies);
    }

    /** Kills whatever still runs, even if this thread is interrupted. */
    @Override
    public void close() {
        kill(nodes);
        cuts.mendAll();
    }

    private PeerProxy proxyBefore(DevNode place) {
        return new PeerProxy(
                place.id(), place.peerAddress(), place.peerListener(), cuts, interception, why -> proxyFailure = why);
    }
}
