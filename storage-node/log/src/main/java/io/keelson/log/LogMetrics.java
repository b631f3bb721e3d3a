package io.keelson.log;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Histogram;
import com.codahale.metrics.MetricRegistry;

/** What all the logs of a node measure. Any thread may update it. */
record LogMetrics(
        Histogram syncNanos,
        Histogram groupBatches,
        Histogram sharedLogs,
        Counter writtenBytes,
        Counter diskReadBytes,
        Counter openFiles,
        Counter segments,
        Counter rolls,
        Counter deletedSegments,
        Counter deletedBytes,
        Counter faults,
        Counter scrubbedBytes,
        Counter scrubPasses,
        Counter scrubBadFiles,
        CleanerMetrics cleaner) {
    static LogMetrics in(MetricRegistry registry) {
        return new LogMetrics(
                registry.histogram("log.sync.nanos"),
                registry.histogram("log.group.batches"),
                registry.histogram("log.redo.logs"),
                registry.counter("log.written.bytes"),
                registry.counter("log.disk.read.bytes"),
                registry.counter("log.open.files"),
                registry.counter("log.segments"),
                registry.counter("log.rolls"),
                registry.counter("log.deleted.segments"),
                registry.counter("log.deleted.bytes"),
                registry.counter("log.faults"),
                registry.counter("log.scrub.bytes"),
                registry.counter("log.scrub.passes"),
                registry.counter("log.scrub.bad.side.files"),
                CleanerMetrics.in(registry));
    }
}
