package io.keelson.console.metrics;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Histogram;
import com.codahale.metrics.MetricRegistry;
import io.keelson.loop.Loop;
import java.util.concurrent.TimeUnit;

/** Measures how late a loop runs a timer, which is how long anything else would have waited for it. */
public final class LoopWatch {
    private static final long PERIOD_MILLIS = 250;
    private static final long STALL_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

    private final Loop loop;
    private final Histogram delays;
    private final Counter stalls;
    private volatile long ranNanos;

    private LoopWatch(String kind, Loop loop, MetricRegistry metrics) {
        this.loop = loop;
        this.delays = metrics.histogram("loop." + kind + ".delay.nanos");
        this.stalls = metrics.counter("loop." + kind + ".stalls");
        this.ranNanos = loop.nowNanos();
    }

    public static LoopWatch start(String kind, Loop loop, MetricRegistry metrics) {
        LoopWatch watch = new LoopWatch(kind, loop, metrics);
        loop.execute(() -> {
            watch.ranNanos = loop.nowNanos();
            loop.repeat(PERIOD_MILLIS, watch::measure);
        });
        return watch;
    }

    /** How long ago the loop last ran the timer. Any thread may ask. */
    public long silentMillis() {
        return TimeUnit.NANOSECONDS.toMillis(loop.nowNanos() - ranNanos);
    }

    private void measure() {
        long nowNanos = loop.nowNanos();
        long delayNanos = Math.max(0, nowNanos - ranNanos - TimeUnit.MILLISECONDS.toNanos(PERIOD_MILLIS));
        ranNanos = nowNanos;
        delays.update(delayNanos);
        if (delayNanos >= STALL_NANOS) {
            stalls.inc();
        }
    }
}
