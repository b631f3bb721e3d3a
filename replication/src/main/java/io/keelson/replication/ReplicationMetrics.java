package io.keelson.replication;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Meter;
import com.codahale.metrics.MetricRegistry;

/** What replication counts. All the loops of a node share these. */
record ReplicationMetrics(
        Counter isrShrinks,
        Counter isrExpansions,
        Counter truncations,
        Counter restarts,
        Counter repairs,
        Meter bytesOut,
        Meter bytesIn) {
    static ReplicationMetrics in(MetricRegistry registry) {
        return new ReplicationMetrics(
                registry.counter("replication.isr.shrinks"),
                registry.counter("replication.isr.expansions"),
                registry.counter("replication.truncations"),
                registry.counter("replication.fresh.starts"),
                registry.counter("replication.repairs"),
                registry.meter("replication.sent.bytes"),
                registry.meter("replication.received.bytes"));
    }
}
