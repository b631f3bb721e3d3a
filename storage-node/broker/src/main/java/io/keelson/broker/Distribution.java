package io.keelson.broker;

import com.codahale.metrics.Histogram;
import com.codahale.metrics.LockFreeExponentiallyDecayingReservoir;
import com.codahale.metrics.MetricRegistry;
import java.util.Arrays;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.stream.LongStream;

/** A histogram that also counts every value in a fixed bucket, so that the figures of several nodes can be added. */
public final class Distribution extends Histogram {
    /** The highest value of each bucket: 1, 2, 5, 10 and so on up to 50 billion, and then one for all the rest. */
    private static final long[] BOUNDS = LongStream.concat(
                    LongStream.iterate(1, power -> power * 10)
                            .limit(11)
                            .flatMap(power -> LongStream.of(power, 2 * power, 5 * power)),
                    LongStream.of(Long.MAX_VALUE))
            .toArray();

    private final AtomicLongArray counts = new AtomicLongArray(BOUNDS.length);
    private final DoubleAdder sum = new DoubleAdder();

    /** A registry whose histograms are all of this kind. */
    public static MetricRegistry newRegistry() {
        return new MetricRegistry() {
            @Override
            public Histogram histogram(String name) {
                return histogram(name, Distribution::new);
            }
        };
    }

    public Distribution() {
        super(LockFreeExponentiallyDecayingReservoir.builder().build());
    }

    @Override
    public void update(long value) {
        super.update(value);
        int found = Arrays.binarySearch(BOUNDS, value);
        counts.incrementAndGet(found >= 0 ? found : -found - 1);
        sum.add((double) value);
    }

    /** Each bucket's own count, by its highest value. */
    public NavigableMap<Long, Long> buckets() {
        NavigableMap<Long, Long> buckets = new TreeMap<>();
        for (int index = 0; index < BOUNDS.length; index++) {
            buckets.put(BOUNDS[index], counts.get(index));
        }
        return buckets;
    }

    public double sum() {
        return sum.sum();
    }
}
