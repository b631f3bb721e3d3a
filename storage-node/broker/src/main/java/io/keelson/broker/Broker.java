package io.keelson.broker;

import io.keelson.loop.Loop;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import java.util.SplittableRandom;
import java.util.random.RandomGenerator;

/**
 * What a node does for the clients whose connections are on one data loop. Every wire is a translation onto these
 * calls. Make them on that loop. They call back there, and never from inside the call.
 */
public final class Broker {
    private static final long FETCH_MEMORY_BYTES = 32 << 20;

    private final int nodeId;
    private final Loop loop;
    private final RandomGenerator random;
    private final RecordCalls records;
    private final OffsetCalls offsets;
    private final StorageCalls storage;
    private final ClusterCalls cluster;
    private final CoordinatorCalls coordinators;
    private final RoutedCalls routed;
    private final MemoryBudget produceMemory;
    private final MemoryBudget publishMemory;
    private final MemoryBudget fetchMemory;

    Broker(Loop loop, Settings settings, NodeEnvironment environment, Shards shards, ControlCalls control) {
        int loops = environment.data().size();
        this.nodeId = settings.get(NodeSettings.NODE_ID);
        this.loop = loop;
        this.random = new SplittableRandom(environment.random().nextLong());
        this.produceMemory = new MemoryBudget(
                loop,
                settings.get(NodeSettings.QUEUED_MAX_REQUEST_BYTES) / loops,
                environment.metrics().counter("broker.produce.queued.bytes"));
        this.publishMemory = new MemoryBudget(
                loop, produceMemory.limitBytes() / 2, environment.metrics().counter("broker.publish.queued.bytes"));
        this.fetchMemory = new MemoryBudget(
                loop, FETCH_MEMORY_BYTES / loops, environment.metrics().counter("broker.fetch.queued.bytes"));
        this.records = new RecordCalls(loop, shards, control, produceMemory, environment.metrics());
        this.offsets = new OffsetCalls(loop, shards);
        this.storage = new StorageCalls(loop, shards);
        this.cluster = new ClusterCalls(loop, settings, control);
        this.coordinators = new CoordinatorCalls(loop, settings, shards.routerOn(loop), cluster, control);
        this.routed = new RoutedCalls(loop, shards.routerOn(loop), records, offsets, loops);
    }

    public int nodeId() {
        return nodeId;
    }

    public Loop loop() {
        return loop;
    }

    /** For ids that must be unique, and need not be secret. */
    public RandomGenerator random() {
        return random;
    }

    public RecordCalls records() {
        return records;
    }

    public RoutedCalls routed() {
        return routed;
    }

    public OffsetCalls offsets() {
        return offsets;
    }

    public StorageCalls storage() {
        return storage;
    }

    public ClusterCalls cluster() {
        return cluster;
    }

    public CoordinatorCalls coordinators() {
        return coordinators;
    }

    /** Holds the batches that await their outcome. A wire stops reading from producers while it has no room. */
    public MemoryBudget produceMemory() {
        return produceMemory;
    }

    /** Holds the requests of plain gRPC clients while the node routes and retries them, apart from other producers'. */
    public MemoryBudget publishMemory() {
        return publishMemory;
    }

    /** A wire charges this for what it has read and its consumers have yet to take, and reads no more without room. */
    public MemoryBudget fetchMemory() {
        return fetchMemory;
    }
}
