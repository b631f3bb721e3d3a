package io.keelson.log;

import io.keelson.log.redo.RedoLog;
import io.keelson.loop.Loop;
import io.keelson.loop.WaryClock;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/**
 * What the logs of one loop have in common. All of it but the free space, the cleaner and the redo log is owned by that
 * loop.
 */
record LoopShare(
        Loop loop,
        DiskJobs jobs,
        DiskJobs backgroundJobs,
        SharedCommits commits,
        WriteBack writeBack,
        SyncBacklog backlog,
        BatchCache cache,
        SnapshotSchedule snapshots,
        WaryClock clock,
        FreeSpace space,
        Cleaner cleaner,
        RedoLog redo) {
    private static final int MAX_BACKGROUND_JOBS = 3;

    static LoopShare of(
            Loop loop,
            Executor diskThreads,
            LongSupplier cacheBytes,
            FreeSpace space,
            Cleaner cleaner,
            RedoLog redo,
            LogMetrics metrics) {
        // No limit here: each log has one write in flight, and whoever reads bounds the reads.
        DiskJobs jobs = new DiskJobs(diskThreads, loop, Integer.MAX_VALUE);
        return new LoopShare(
                loop,
                jobs,
                new DiskJobs(diskThreads, loop, MAX_BACKGROUND_JOBS),
                new SharedCommits(loop, redo, jobs, metrics.sharedLogs()),
                new WriteBack(loop, redo, jobs),
                new SyncBacklog(loop),
                new BatchCache(cacheBytes),
                new SnapshotSchedule(loop),
                new WaryClock(loop),
                space,
                cleaner,
                redo);
    }
}
