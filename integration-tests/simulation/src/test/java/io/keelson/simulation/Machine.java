package io.keelson.simulation;

import com.codahale.metrics.Counting;
import com.codahale.metrics.MetricRegistry;
import io.keelson.broker.Node;
import io.keelson.broker.NodeConfig;
import io.keelson.broker.NodeEnvironment;
import io.keelson.broker.access.AccessEnvironment;
import io.keelson.log.disk.MemoryDisk;
import io.keelson.loop.Loop;
import io.keelson.model.Address;
import io.keelson.model.CannotRunException;
import io.keelson.quorum.ClusterView;
import io.keelson.quorum.raft.MemoryRaftStore;
import io.keelson.server.api.ClientApi;
import io.keelson.settings.ListenerAddress;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import io.keelson.simulation.world.Host;
import io.keelson.simulation.world.Network;
import io.keelson.simulation.world.Program;
import io.keelson.simulation.world.Timeline;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** A storage or controller machine: its disk, which lasts, and the node process that comes and goes on it. */
public final class Machine {
    public static final Path DATA_DIR = Path.of("/data");

    private static final long HEALTHY_DISK_NANOS = 3 * Timeline.MILLIS;

    private final Timeline timeline;
    private final Network network;
    private final SplittableRandom random;
    private final Host host;
    private final NodeConfig config;
    private final MemoryDisk disk = new MemoryDisk();
    private final MemoryRaftStore raftStore = new MemoryRaftStore();
    private final List<MetricRegistry> metricsOfEachRun = new ArrayList<>();
    private Program program;
    private Node node;
    private boolean stopping;
    private boolean losesPowerInDisk;
    private boolean diskMayFail;
    private long slowDiskNanos;
    private long slowUntilNanos;

    Machine(Timeline timeline, Network network, SplittableRandom random, Settings settings) {
        this.timeline = timeline;
        this.network = network;
        this.random = random;
        this.config = new NodeConfig(settings, Path.of("/"));
        this.host = network.addHost(clientAddress().host());
    }

    public int id() {
        return config.nodeId();
    }

    public Host host() {
        return host;
    }

    public Address clientAddress() {
        return config.advertised(ListenerAddress.Name.CLIENT);
    }

    public MemoryDisk disk() {
        return disk;
    }

    public MemoryRaftStore raftStore() {
        return raftStore;
    }

    public boolean isRunning() {
        return node != null;
    }

    public boolean isStopping() {
        return stopping;
    }

    public ClusterView view() {
        return node == null ? ClusterView.NONE : node.view();
    }

    /** A counter's total over all the runs of the node. */
    public long count(String counter) {
        return metricsOfEachRun.stream()
                .mapToLong(metrics ->
                        metrics.getMetrics().get(counter) instanceof Counting counted ? counted.getCount() : 0)
                .sum();
    }

    /** Does nothing if the node is running. */
    public void start() {
        if (isRunning()) {
            return;
        }
        network.setPowered(host, true);
        program = new Program(timeline, random, host, this::onFault);
        try {
            node = new Node(config, environment());
        } catch (MemoryDisk.Stopped | CannotRunException fault) {
            onFault(fault);
            return;
        }
        node.start();
        network.listen(program, config.listener(ListenerAddress.Name.PEER), node.peerEndpoints());
        network.listen(program, config.listener(ListenerAddress.Name.CLIENT), ClientApi.endpoints(node.stations()));
    }

    /** SIGTERM. */
    public void stop() {
        if (isRunning() && !stopping) {
            stopping = true;
            node.stop(this::kill);
        }
    }

    /** SIGKILL, which the page cache survives. */
    public void kill() {
        disk.kill();
        endProcess();
    }

    public void cutPower() {
        disk.powerCut(random);
        network.setPowered(host, false);
        endProcess();
    }

    /** The process dies in the middle of some disk work, at the nth operation from now. */
    public void dieInDisk(int nth, boolean losingPower) {
        losesPowerInDisk = losingPower;
        if (losingPower) {
            disk.cutPowerAt(nth, random);
        } else {
            disk.killAt(nth);
        }
    }

    /** SIGSTOP, and SIGCONT later. */
    public void pause(long millis) {
        if (isRunning()) {
            program.pause(millis);
        }
    }

    /** Kills the node and gives it a blank disk. */
    public void wipe() {
        kill();
        disk.wipe();
        raftStore.wipe();
    }

    /** Kills the node and loses its metadata store, as the real store does when it finds itself damaged. */
    public void loseRaftStore() {
        kill();
        raftStore.wipe();
    }

    /** For a while, each job of the logs' disk takes up to this long. */
    public void slowDisk(long jobMillis, long forMillis) {
        slowDiskNanos = jobMillis * Timeline.MILLIS;
        slowUntilNanos = timeline.nowNanos() + forMillis * Timeline.MILLIS;
    }

    /** Something else takes all of the disk but this much. */
    public void fillDisk(long freeBytes) {
        freeDisk();
        disk.setCapacity(Long.MAX_VALUE - disk.freeBytes(DATA_DIR) + freeBytes);
    }

    public void freeDisk() {
        disk.setCapacity(Long.MAX_VALUE);
    }

    /** From now on the node may give up because of its disk. On any other machine that is a failure of the run. */
    public void expectDiskErrors() {
        diskMayFail = true;
    }

    /** Ends every fault that is set on the machine, and starts it if it is down. */
    public void heal() {
        disk.heal();
        freeDisk();
        slowUntilNanos = 0;
        start();
    }

    private NodeEnvironment environment() {
        metricsOfEachRun.add(new MetricRegistry());
        int dataLoops = config.settings().find(NodeSettings.NUM_NETWORK_THREADS).orElse(1);
        return new NodeEnvironment(
                newLane(),
                Stream.generate(this::newLane).limit(dataLoops).toList(),
                disk,
                program.newThreadPool(() ->
                        random.nextLong(timeline.nowNanos() < slowUntilNanos ? slowDiskNanos : HEALTHY_DISK_NANOS)),
                program.newThread(
                        () -> random.nextLong(random.nextInt(20) == 0 ? 20 * HEALTHY_DISK_NANOS : HEALTHY_DISK_NANOS)),
                (folder, raft) -> raftStore,
                random.split(),
                AccessEnvironment.bare(Runnable::run, new Random(0)),
                metricsOfEachRun.get(metricsOfEachRun.size() - 1));
    }

    private NodeEnvironment.Lane newLane() {
        Loop loop = program.newLoop();
        return new NodeEnvironment.Lane(loop, network.dialer(program, loop));
    }

    private void onFault(Throwable fault) {
        if (fault instanceof MemoryDisk.Stopped) {
            network.setPowered(host, !losesPowerInDisk);
            endProcess();
        } else if (diskMayFail && fault instanceof CannotRunException && fault.getCause() instanceof IOException) {
            kill();
        } else {
            throw new AssertionError("Node " + id() + " halted: " + fault, fault);
        }
    }

    private void endProcess() {
        node = null;
        stopping = false;
        if (program != null) {
            network.end(program);
        }
    }

    @Override
    public String toString() {
        return host.name();
    }
}
