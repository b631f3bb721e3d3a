package io.keelson.broker;

import io.keelson.broker.access.Gate;
import io.keelson.log.DataFolder;
import io.keelson.log.LogStore;
import io.keelson.loop.Loop;
import io.keelson.model.CannotRunException;
import io.keelson.proto.peer.v1.LeaderCall;
import io.keelson.proto.peer.v1.LeaderReply;
import io.keelson.quorum.ClusterView;
import io.keelson.quorum.ControlPlane;
import io.keelson.quorum.LocalNode;
import io.keelson.quorum.QuorumEnvironment;
import io.keelson.quorum.raft.RaftStore;
import io.keelson.settings.ListenerAddress;
import io.keelson.settings.NodeSettings;
import io.keelson.wire.Endpoint;
import io.keelson.wire.Route;
import io.keelson.wire.SingleCall;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One run of one node: its data folder, its part in the metadata quorum, and a shard of its partitions on each data
 * loop. This is where they are wired together, started and stopped.
 */
public final class Node {
    private static final Logger LOG = LoggerFactory.getLogger(Node.class);

    private final NodeEnvironment environment;
    private final Loop controlLoop;
    private final DataFolder folder;
    private final LogStore logs;
    private final ControlPlane controlPlane;
    private final Shards shards;
    private final LoadReports loadReports;
    private final List<Station> stations = new ArrayList<>();
    private volatile ClusterView view = ClusterView.NONE;

    /**
     * Locks the data folder and opens the metadata store, which blocks. Nothing runs until {@link #start}.
     *
     * @throws CannotRunException if the folder or the store cannot be used
     */
    public Node(NodeConfig config, NodeEnvironment environment) {
        this.environment = environment;
        this.controlLoop = environment.control().loop();
        this.folder = DataFolder.open(environment.disk(), config.dataDir(), config.nodeId(), environment.random());
        try {
            this.controlPlane = openControlPlane(config);
        } catch (RuntimeException failure) {
            folder.close();
            throw failure;
        }
        this.logs =
                new LogStore(folder, environment.logThreads(), controlLoop, config.settings(), environment.metrics());
        ControlCalls control = new ControlCalls(controlLoop, controlPlane);
        this.shards = new Shards(config, environment, logs, control);
        this.loadReports = new LoadReports(config, controlLoop, shards, logs, controlPlane);
        Gate.Shared shared = new Gate.Shared(config.settings(), environment.access(), environment.metrics());
        for (NodeEnvironment.Lane lane : environment.data()) {
            stations.add(new Station(lane.loop(), shared, environment, shards, control));
        }
        ClusterGauges.register(environment.metrics(), config.nodeId(), () -> view);
    }

    /** What to serve on the peer listener. */
    public List<Endpoint<?, ?>> peerEndpoints() {
        List<Loop> loops = stations.stream().map(Station::loop).toList();
        Endpoint<LeaderCall, LeaderReply> leaders = new Endpoint<>(
                Route.ASK_LEADER,
                loops,
                (loop, link) -> new SingleCall<>(link, stations.get(loops.indexOf(loop))::answerPeer));
        return List.of(controlPlane.endpoint(), shards.replicationEndpoint(), leaders);
    }

    /** What the client listeners translate to: one for each data loop. */
    public List<Station> stations() {
        return List.copyOf(stations);
    }

    /** The cluster as this node last saw it. Any thread may ask. */
    public ClusterView view() {
        return view;
    }

    public Recovery recovery() {
        return shards.recovery();
    }

    public void start() {
        shards.start();
        controlLoop.execute(controlPlane::start);
        Station first = stations.get(0);
        environment
                .access()
                .firstAdmin()
                .ifPresent(admin -> first.loop()
                        .execute(() -> new SecurityCalls(first, first.gate().own()).seat(admin)));
    }

    /** Hands over what the node leads, syncs everything and unlocks the folder. The loops must run until it is done. */
    public void stop(Runnable done) {
        controlLoop.execute(() -> controlPlane.handOver(() -> shards.close(
                controlLoop,
                () -> logs.close(allSynced -> {
                    controlPlane.close();
                    environment.quorumThread().execute(() -> {
                        if (allSynced) {
                            view.nodeEpoch().ifPresent(folder::markCleanStop);
                        }
                        folder.close();
                        done.run();
                    });
                }))));
    }

    private ControlPlane openControlPlane(NodeConfig config) {
        LocalNode self = new LocalNode(
                config.nodeId(),
                config.roles(),
                config.settings().find(NodeSettings.BROKER_RACK),
                config.advertised(ListenerAddress.Name.CLIENT),
                config.advertised(ListenerAddress.Name.PEER),
                config.listens(ListenerAddress.Name.KAFKA)
                        ? Optional.of(config.advertised(ListenerAddress.Name.KAFKA))
                        : Optional.empty(),
                folder.directoryId(),
                folder.clusterId(),
                folder.cleanStopEpoch());
        RaftStore store = environment.raftStores().open(folder.metadataPath(), self.raftConfig(config.settings()));
        QuorumEnvironment surroundings = new QuorumEnvironment(
                controlLoop,
                environment.control().dialer(),
                environment.quorumThread(),
                environment.random(),
                store,
                environment.metrics());
        return new ControlPlane(self, config.settings(), surroundings, new ControlEvents());
    }

    private final class ControlEvents implements ControlPlane.Listener {
        @Override
        public void onClusterId(String id, Runnable saved) {
            environment.quorumThread().execute(() -> {
                folder.saveClusterId(id);
                controlLoop.execute(saved);
            });
        }

        @Override
        public void onView(ClusterView next) {
            if (view.nodeEpoch().isEmpty() && next.nodeEpoch().isPresent()) {
                LOG.info(
                        "Registered with cluster {}, at node epoch {}",
                        next.clusterId(),
                        next.nodeEpoch().getAsLong());
            }
            view = next;
            // Shards first, so that a client who is told of a new leader finds it leading.
            shards.onView(next);
            stations.forEach(station -> station.loop().execute(() -> station.onView(next)));
            loadReports.onView(next);
        }
    }
}
