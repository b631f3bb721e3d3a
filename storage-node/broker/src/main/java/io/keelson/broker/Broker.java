package io.keelson.broker;

import io.keelson.broker.access.Access;
import io.keelson.broker.access.Throttle;
import io.keelson.loop.Loop;
import java.util.random.RandomGenerator;

/**
 * What a node does for one client, whose connection is on one data loop. Every wire is a translation onto these calls,
 * and each call checks the client's rights. Make them on that loop. They call back there, and never from inside the
 * call.
 */
public final class Broker {
    private final Station station;
    private final Access access;
    private final ClusterCalls cluster;
    private final RecordCalls records;

    Broker(Station station, Access access) {
        this.station = station;
        this.access = access;
        this.cluster = new ClusterCalls(station, access);
        this.records = new RecordCalls(station, access);
    }

    public int nodeId() {
        return station.nodeId;
    }

    public Loop loop() {
        return station.loop();
    }

    /** For ids that must be unique, and need not be secret. */
    public RandomGenerator random() {
        return station.random;
    }

    public Access access() {
        return access;
    }

    public Throttle throttle() {
        return access.throttle();
    }

    public RecordCalls records() {
        return records;
    }

    public RoutedCalls routed() {
        return new RoutedCalls(station, access);
    }

    public OffsetCalls offsets() {
        return new OffsetCalls(station.loop(), station.shards, access);
    }

    public StorageCalls storage() {
        return new StorageCalls(station, access);
    }

    public ClusterCalls cluster() {
        return cluster;
    }

    public CoordinatorCalls coordinators() {
        return new CoordinatorCalls(station, access, cluster);
    }

    public OperatorCalls operator() {
        return new OperatorCalls(station, access);
    }

    public SecurityCalls security() {
        return new SecurityCalls(station, access);
    }

    public MemoryBudget produceMemory() {
        return station.produceMemory();
    }

    /** Holds the requests of plain gRPC clients while the node routes and retries them, apart from other producers'. */
    public MemoryBudget publishMemory() {
        return station.publishMemory;
    }

    public MemoryBudget fetchMemory() {
        return station.fetchMemory();
    }
}
