package io.keelson.broker;

import com.codahale.metrics.MetricRegistry;
import io.keelson.log.disk.MemoryDisk;
import io.keelson.loop.ManualLoop;
import io.keelson.model.Address;
import io.keelson.quorum.raft.MemoryRaftStore;
import io.keelson.settings.ListenerAddress;
import io.keelson.settings.NodeSettings;
import io.keelson.wire.Dialer;
import io.keelson.wire.ForwardingLink;
import io.keelson.wire.Link;
import io.keelson.wire.MemoryNetwork;
import io.keelson.wire.Route;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** A whole node with two data loops, on a manual clock and a disk and a network in memory. Node 1 is the only voter. */
public class MemoryNode {
    public static final long PATIENCE_MILLIS = 20_000;

    public final ManualLoop loop;
    public final MemoryDisk disk = new MemoryDisk();

    protected final MemoryNetwork network;
    protected final NodeConfig config;
    private final MemoryRaftStore raftStore = new MemoryRaftStore();
    private final Random random;
    private final List<Runnable> heldDiskWork = new ArrayList<>();
    protected MetricRegistry metrics;
    protected Node node;
    private boolean isDiskHeld;
    private Predicate<Object> isLost = message -> false;

    protected MemoryNode(Map<String, String> settings) {
        this(new ManualLoop(), settings);
    }

    /** Another node of the first one's cluster. */
    protected MemoryNode(int id, MemoryNode first, Map<String, String> settings) {
        this(id, first.loop, first.network, settings);
    }

    private MemoryNode(ManualLoop loop, Map<String, String> settings) {
        this(1, loop, new MemoryNetwork(loop), settings);
    }

    private MemoryNode(int id, ManualLoop loop, MemoryNetwork network, Map<String, String> settings) {
        this.loop = loop;
        this.network = network;
        this.random = new Random(id);
        Map<String, String> all = new TreeMap<>(settings);
        all.put("node.id", String.valueOf(id));
        all.put("data.dir", "data");
        all.put("controller.quorum.voters", "1@node1:2");
        all.put("listeners", "CLIENT://node%d:1,PEER://node%d:2,KAFKA://node%d:3".formatted(id, id, id));
        this.config = new NodeConfig(NodeSettings.CATALOG.parse(all), Path.of("/"));
    }

    public void start() {
        metrics = new MetricRegistry();
        node = new Node(
                config,
                new NodeEnvironment(
                        newLane(),
                        List.of(newLane(), newLane()),
                        disk,
                        this::onDisk,
                        loop,
                        (folder, raft) -> raftStore,
                        random,
                        metrics));
        network.listen(config.listener(ListenerAddress.Name.PEER), node.peerEndpoints());
        serveClients();
        node.start();
        await("the node registers", () -> node.view().nodeEpoch().isPresent());
        loop.advance(100);
    }

    /** Called for each run, before it starts. */
    protected void serveClients() {}

    /** The listeners stay open, as a server's do until its node has stopped. */
    public void stop() {
        AtomicBoolean stopped = new AtomicBoolean();
        node.stop(() -> stopped.set(true));
        await("the node stops", stopped::get);
    }

    public void holdDisk() {
        isDiskHeld = true;
    }

    public void releaseDisk() {
        isDiskHeld = false;
        heldDiskWork.forEach(loop::execute);
        heldDiskWork.clear();
    }

    /** As if its process had died. It must not be used again. */
    public void kill() {
        network.kill(config.listener(ListenerAddress.Name.PEER));
        isDiskHeld = true;
        lose(message -> true);
    }

    /** Holds back all that travels between the two, as a cut cable would. */
    public void cutFrom(MemoryNode other) {
        Address here = config.listener(ListenerAddress.Name.PEER);
        Address there = other.config.listener(ListenerAddress.Name.PEER);
        network.silence(here, there);
        network.silence(there, here);
    }

    /** From now on, these messages to other nodes never arrive. */
    public void lose(Predicate<Object> messages) {
        isLost = messages;
    }

    public void await(String what, BooleanSupplier condition) {
        loop.runUntil(what, PATIENCE_MILLIS, condition);
    }

    public Object gauge(String name) {
        return metrics.getGauges().get(name).getValue();
    }

    public long produceBytes() {
        return metrics.counter("broker.produce.queued.bytes").getCount();
    }

    public long publishBytes() {
        return metrics.counter("broker.publish.queued.bytes").getCount();
    }

    public long fetchBytes() {
        return metrics.counter("broker.fetch.queued.bytes").getCount();
    }

    private void onDisk(Runnable work) {
        if (isDiskHeld) {
            heldDiskWork.add(work);
        } else {
            loop.execute(work);
        }
    }

    private NodeEnvironment.Lane newLane() {
        Dialer dialer = network.dialer(config.listener(ListenerAddress.Name.PEER));
        return new NodeEnvironment.Lane(new WatchedLoop(loop), new Dialer() {
            @Override
            public <Q, R> Link<Q> dial(Address address, Route<Q, R> route, Link.Listener<R> listener) {
                return new LossyLink<>(dialer.dial(address, route, listener));
            }
        });
    }

    private final class LossyLink<T> extends ForwardingLink<T> {
        private final Link<T> link;

        LossyLink(Link<T> link) {
            this.link = link;
        }

        @Override
        public void send(T message) {
            if (!isLost.test(message)) {
                link.send(message);
            }
        }

        @Override
        protected Link<T> delegate() {
            return link;
        }
    }
}
