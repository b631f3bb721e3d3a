package io.keelson.broker;

import com.codahale.metrics.MetricRegistry;
import java.util.concurrent.atomic.AtomicInteger;

/** How far a node is with opening the logs that it had at its start. Thread-safe. */
public final class Recovery {
    private final AtomicInteger unstartedShards;
    private final AtomicInteger logs = new AtomicInteger();
    private final AtomicInteger recoveredLogs = new AtomicInteger();

    Recovery(int shards, MetricRegistry metrics) {
        unstartedShards = new AtomicInteger(shards);
        metrics.registerGauge("broker.recovery.waiting.logs", () -> logs() - recoveredLogs());
    }

    public boolean isDone() {
        return unstartedShards.get() == 0 && recoveredLogs() == logs();
    }

    /** It is 0 until the node has joined its cluster. */
    public int logs() {
        return logs.get();
    }

    /** One that is damaged or has been deleted counts too. */
    public int recoveredLogs() {
        return recoveredLogs.get();
    }

    void onShardStarted(int logCount) {
        logs.addAndGet(logCount);
        unstartedShards.decrementAndGet();
    }

    void onRecovered() {
        recoveredLogs.incrementAndGet();
    }
}
