package io.keelson.console.metrics;

import com.codahale.metrics.MetricRegistry;
import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.function.ToLongFunction;

/** Gauges of the process. They look their beans up when they are read, which keeps a start quick. */
public final class JvmMetrics {
    private JvmMetrics() {}

    public static void register(MetricRegistry metrics) {
        Runtime runtime = Runtime.getRuntime();
        metrics.registerGauge("jvm.heap.used.bytes", () -> runtime.totalMemory() - runtime.freeMemory());
        metrics.registerGauge("jvm.heap.max.bytes", runtime::maxMemory);
        metrics.registerGauge(
                "jvm.direct.used.bytes",
                () -> ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                        .filter(pool -> pool.getName().equals("direct"))
                        .mapToLong(BufferPoolMXBean::getMemoryUsed)
                        .sum());
        metrics.registerGauge("jvm.gc.runs", () -> ofCollectors(GarbageCollectorMXBean::getCollectionCount));
        metrics.registerGauge("jvm.gc.millis", () -> ofCollectors(GarbageCollectorMXBean::getCollectionTime));
        metrics.registerGauge(
                "jvm.threads", () -> ManagementFactory.getThreadMXBean().getThreadCount());
        metrics.registerGauge(
                "jvm.start.time.millis",
                () -> ManagementFactory.getRuntimeMXBean().getStartTime());
        metrics.registerGauge("jvm.cpu.nanos", () -> ofProcess(UnixOperatingSystemMXBean::getProcessCpuTime));
        metrics.registerGauge("jvm.open.files", () -> ofProcess(UnixOperatingSystemMXBean::getOpenFileDescriptorCount));
    }

    private static long ofCollectors(ToLongFunction<GarbageCollectorMXBean> reading) {
        return ManagementFactory.getGarbageCollectorMXBeans().stream()
                .mapToLong(reading)
                .sum();
    }

    private static long ofProcess(ToLongFunction<UnixOperatingSystemMXBean> reading) {
        return ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                ? reading.applyAsLong(unix)
                : 0;
    }
}
