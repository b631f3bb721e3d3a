package io.keelson.client.produce;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Histogram;
import com.codahale.metrics.Meter;
import com.codahale.metrics.MetricRegistry;

/** What a producer counts. Each is updated once a batch or a transaction, never once a record. */
record ProducerMetrics(
        Meter acknowledged,
        Counter notWritten,
        Counter unknown,
        Counter retries,
        Counter lateRefusals,
        Counter commits,
        Counter aborts,
        Histogram batchBytes,
        Histogram deliveryMillis) {
    ProducerMetrics(MetricRegistry registry) {
        this(
                registry.meter("producer.records.acknowledged"),
                registry.counter("producer.records.not.written"),
                registry.counter("producer.records.unknown"),
                registry.counter("producer.batches.retried"),
                registry.counter("producer.batches.refused.late"),
                registry.counter("producer.transactions.committed"),
                registry.counter("producer.transactions.aborted"),
                registry.histogram("producer.batch.bytes"),
                registry.histogram("producer.delivery.millis"));
    }
}
