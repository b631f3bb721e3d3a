package io.keelson.log;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import java.util.concurrent.atomic.AtomicLong;

/** What compaction measures, over all the logs of a node. Any thread may update it. */
record CleanerMetrics(
        Counter waitingLogs,
        Counter failingLogs,
        Counter passes,
        Counter failures,
        Counter movedBytes,
        Counter reclaimedBytes,
        AtomicLong lastSuccessMillis) {
    static CleanerMetrics in(MetricRegistry registry) {
        AtomicLong lastSuccessMillis = new AtomicLong();
        registry.registerGauge("log.cleaner.last.success.time.millis", lastSuccessMillis::get);
        return new CleanerMetrics(
                registry.counter("log.cleaner.waiting.logs"),
                registry.counter("log.cleaner.failing.logs"),
                registry.counter("log.cleaner.passes"),
                registry.counter("log.cleaner.failures"),
                registry.counter("log.cleaner.io.bytes"),
                registry.counter("log.cleaner.reclaimed.bytes"),
                lastSuccessMillis);
    }
}
