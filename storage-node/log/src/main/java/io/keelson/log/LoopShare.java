package io.keelson.log;

import io.keelson.loop.Loop;
import io.keelson.loop.WaryClock;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/** What the logs of one loop have in common. All of it but the free space and the cleaner is owned by that loop. */
record LoopShare(
        Loop loop,
        DiskJobs jobs,
        SyncBacklog backlog,
        BatchCache cache,
        SnapshotSchedule snapshots,
        WaryClock clock,
        FreeSpace space,
        Cleaner cleaner) {
    static LoopShare of(Loop loop, Executor diskThreads, LongSupplier cacheBytes, FreeSpace space, Cleaner cleaner) {
        // No limit here: each log has one write in flight, and whoever reads bounds the reads.
        return new LoopShare(
                loop,
                new DiskJobs(diskThreads, loop, Integer.MAX_VALUE),
                new SyncBacklog(loop),
                new BatchCache(cacheBytes),
                new SnapshotSchedule(loop),
                new WaryClock(loop),
                space,
                cleaner);
    }
}
