package io.keelson.replication;

import com.codahale.metrics.MetricRegistry;
import io.keelson.loop.ManualLoop;
import io.keelson.model.Address;
import io.keelson.model.PartitionId;
import io.keelson.proto.peer.v1.PartitionRequest;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import io.keelson.wire.MemoryNetwork;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/** A storage node, cut down to its replicas and their logs. It keeps what they ask of it for the test to read. */
final class Node implements ReplicaHost {
    private static final Settings ONE_BATCH_AN_APPEND =
            NodeSettings.CATALOG.parse(Map.of("replica.fetch.max.bytes", "100"));

    final int id;
    final Address address;
    final Wiretap wire;
    final List<PartitionRequest> requests = new ArrayList<>();
    final List<PartitionId> replaced = new ArrayList<>();
    final List<PartitionId> backInSync = new ArrayList<>();
    final Map<PartitionId, FakeLog> logs = new TreeMap<>();
    long epoch;
    boolean running;
    boolean hearsController = true;

    private final ManualLoop loop;
    private final MemoryNetwork network;
    private final int dataLoops;
    private final Set<PartitionId> attached = new HashSet<>();
    private final List<Runnable> awaitingRoom = new ArrayList<>();
    private List<Replicas> all = List.of();
    private boolean diskHasRoom = true;

    Node(int id, int dataLoops, ManualLoop loop, MemoryNetwork network) {
        this.id = id;
        this.address = new Address("node" + id, 9000);
        this.wire = new Wiretap(network.dialer(address));
        this.dataLoops = dataLoops;
        this.loop = loop;
        this.network = network;
    }

    void start() {
        epoch++;
        running = true;
        all = Stream.generate(() ->
                        new Replicas(loop, wire, this, ONE_BATCH_AN_APPEND, new MoveThrottle(), new MetricRegistry()))
                .limit(dataLoops)
                .toList();
        all.forEach(Replicas::start);
        leaseUntil(Long.MAX_VALUE);
        network.listen(address, List.of(Replicas.endpoint(all, this::ownerOf)));
    }

    void cutPower() {
        running = false;
        network.kill(address);
        all.forEach(Replicas::close);
        logs.replaceAll((partition, log) -> log.afterPowerCut());
        attached.clear();
    }

    void loseController() {
        hearsController = false;
        leaseUntil(0);
    }

    void fillDisk() {
        diskHasRoom = false;
    }

    void drainDisk() {
        diskHasRoom = true;
        awaitingRoom.forEach(Runnable::run);
        awaitingRoom.clear();
    }

    Replicas ownerOf(PartitionId partition) {
        return all.get(partition.index() % dataLoops);
    }

    void hear(List<Membership.Peer> up, Map<PartitionId, Assignment> assignments) {
        Membership membership = new Membership(
                "cluster",
                id,
                epoch,
                up.stream().filter(peer -> peer.nodeId() != id).toList());
        for (Replicas replicas : all) {
            Map<PartitionId, Assignment> own = new TreeMap<>(assignments);
            own.keySet().removeIf(partition -> !ownerOf(partition).equals(replicas));
            replicas.update(membership, own);
        }
        for (PartitionId partition : assignments.keySet()) {
            if (attached.add(partition)) {
                ownerOf(partition).attach(partition, logs.computeIfAbsent(partition, any -> new FakeLog(loop)));
            }
        }
    }

    @Override
    public void request(List<PartitionRequest> more) {
        requests.addAll(more);
    }

    @Override
    public void replaceLog(PartitionId partition) {
        replaced.add(partition);
        logs.put(partition, new FakeLog(loop));
        ownerOf(partition).attach(partition, logs.get(partition));
    }

    @Override
    public void onInSync(PartitionId partition) {
        backInSync.add(partition);
    }

    @Override
    public void whenDiskHasRoom(Runnable task) {
        if (diskHasRoom) {
            task.run();
        } else {
            awaitingRoom.add(task);
        }
    }

    private void leaseUntil(long millis) {
        all.forEach(replicas -> replicas.renewLease(millis));
    }
}
