package io.keelson.broker;

import static java.util.Objects.requireNonNull;

import io.keelson.loop.Deferred;
import io.keelson.loop.Loop;
import io.keelson.model.PartitionId;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Paces the batches that cost more than their size says: those to be decompressed, and those that may grow when they
 * are recompressed. A partition's batches keep their order, and partitions take turns. Owned by the partitions' loop.
 */
final class IntakeQueue {
    /** After this much of such work, the loop gets a moment for everything else. */
    private static final long BURST_NANOS = 10_000_000;

    /** What taking a batch in involves. */
    enum Cost {
        PLAIN,
        INFLATES,
        MAY_GROW
    }

    private record Job(Cost cost, Runnable work) {}

    private final Loop loop;
    private final long maxGrownBytes;
    private final Map<PartitionId, Deque<Job>> waiting = new LinkedHashMap<>();
    private final Deferred drain;
    private long grownBytes;
    private long burstNanos;

    IntakeQueue(Loop loop, long maxGrownBytes) {
        this.loop = loop;
        this.maxGrownBytes = maxGrownBytes;
        this.drain = new Deferred(loop, this::drain);
    }

    /** Runs the work now, or when its turn comes. */
    void submit(PartitionId partition, Cost cost, Runnable work) {
        Job job = new Job(cost, work);
        if (!waiting.containsKey(partition) && mayRun(job)) {
            run(job);
        } else {
            waiting.computeIfAbsent(partition, any -> new ArrayDeque<>()).add(job);
        }
    }

    /** A batch has grown by this much, which is held until its outcome, or one that had is let go. */
    void addGrowth(long bytes) {
        grownBytes += bytes;
        if (bytes < 0 && !waiting.isEmpty()) {
            drain.request();
        }
    }

    private boolean mayRun(Job job) {
        return job.cost == Cost.PLAIN
                || (burstNanos < BURST_NANOS && (job.cost == Cost.INFLATES || grownBytes < maxGrownBytes));
    }

    private void run(Job job) {
        if (job.cost == Cost.PLAIN) {
            job.work.run();
            return;
        }
        long startNanos = loop.nowNanos();
        job.work.run();
        burstNanos += loop.nowNanos() - startNanos;
        if (burstNanos >= BURST_NANOS) {
            loop.schedule(1, () -> {
                burstNanos = 0;
                drain();
            });
        }
    }

    private void drain() {
        for (boolean hasMoved = true; hasMoved; ) {
            hasMoved = false;
            for (PartitionId partition : List.copyOf(waiting.keySet())) {
                Deque<Job> jobs = requireNonNull(waiting.get(partition));
                if (mayRun(jobs.element())) {
                    waiting.remove(partition);
                    Job job = jobs.remove();
                    if (!jobs.isEmpty()) {
                        waiting.put(partition, jobs);
                    }
                    run(job);
                    hasMoved = true;
                }
            }
        }
    }
}
