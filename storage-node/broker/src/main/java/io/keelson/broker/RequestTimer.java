package io.keelson.broker;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import io.keelson.loop.Loop;
import java.util.function.Consumer;

/** Counts the requests of one kind that are under way, and times each until it is answered. Thread-safe. */
record RequestTimer(Distribution nanos, Counter pending) {
    static RequestTimer of(String kind, MetricRegistry metrics) {
        return new RequestTimer(
                (Distribution) metrics.histogram("broker.request." + kind + ".nanos", Distribution::new),
                metrics.counter("broker.request." + kind + ".pending"));
    }

    /** Begins one, which ends when the result is called. */
    <T> Consumer<T> timing(Loop loop, Consumer<T> done) {
        long startNanos = loop.nowNanos();
        pending.inc();
        return answer -> {
            pending.dec();
            nanos.update(loop.nowNanos() - startNanos);
            done.accept(answer);
        };
    }
}
