package io.keelson.log;

import static io.keelson.model.Invariant.check;

import com.codahale.metrics.MetricRegistry;
import io.keelson.log.redo.RedoLog;
import io.keelson.loop.Loop;
import io.keelson.replication.log.LogFault;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.function.Consumer;

/**
 * All the logs of a node. Any thread may call it, and no method blocks. Operations on one name take effect in the order
 * in which they were called; those called after {@link #close} are ignored.
 *
 * <p>The store's own loop has the checkpoint, the scrub, the queue of the cleaner and the life of each log. Each open
 * log belongs to the loop it was opened for, as do the backlog, the cache and the snapshot schedule that it shares with
 * that loop's other logs. The disk threads share only the open files and the redo log.
 */
public final class LogStore {
    private static final int MAX_OPEN_FILES = 1000;
    private static final long CACHE_BYTES = 32 << 20;

    private final DataFolder dataFolder;
    private final Executor diskThreads;
    private final Loop loop;
    private final long producerExpirationMillis;
    private final long cacheBytes;
    private final LogMetrics metrics;
    private final OpenFiles files;
    private final Disposal disposal;
    private final List<LogName> stored;
    private final Map<Loop, LoopShare> shares = new ConcurrentHashMap<>();

    private final DiskJobs jobs;
    private final Checkpointer checkpointer;
    private final Map<LogName, LogSlot> slots = new LinkedHashMap<>();

    /** The disk work that belongs to no log, in order. */
    private final DiskJobs chores;

    private final FreeSpace space;
    private final RedoLog redo;
    private final Scrubber scrubber;
    private final Cleaner cleaner;
    private boolean isClosed;

    /**
     * @param diskThreads may run tasks in any order, and is never interrupted. A task that throws is fatal.
     * @param loop the store's own, which may also own logs
     */
    public LogStore(DataFolder folder, Executor diskThreads, Loop loop, Settings nodeSettings, MetricRegistry metrics) {
        this(folder, diskThreads, loop, nodeSettings, metrics, MAX_OPEN_FILES, CACHE_BYTES);
    }

    /** With smaller limits, a few records are enough to reach the disk and to reopen files. */
    public LogStore(
            DataFolder folder,
            Executor diskThreads,
            Loop loop,
            Settings nodeSettings,
            MetricRegistry registry,
            int maxOpenFiles,
            long cacheBytes) {
        this.dataFolder = folder;
        this.diskThreads = diskThreads;
        this.loop = loop;
        this.cacheBytes = cacheBytes;
        producerExpirationMillis = nodeSettings.get(NodeSettings.PRODUCER_ID_EXPIRATION_MS);
        metrics = LogMetrics.in(registry);
        files = new OpenFiles(folder.disk(), maxOpenFiles, metrics.openFiles());
        disposal = new Disposal(folder.disk(), folder.path());
        // Recovering or deleting thousands of logs must leave some threads to the commits of the others.
        jobs = new DiskJobs(diskThreads, loop, Math.max(1, nodeSettings.get(NodeSettings.NUM_IO_THREADS) * 3 / 4));
        checkpointer = new Checkpointer(
                new CheckpointFile(folder.disk(), folder.path()), folder.checkpointAtStart(), diskThreads, loop);
        chores = new DiskJobs(diskThreads, loop, 1);
        space = new FreeSpace(folder, loop, chores, nodeSettings);
        redo = folder.openRedoLog(nodeSettings.get(NodeSettings.LOG_REDO_BYTES), space::takeToRedo);
        registry.registerGauge("disk.free.bytes", space::freeBytes);
        registry.registerGauge("disk.reserve.bytes", () -> nodeSettings.get(NodeSettings.DISK_RESERVE_BYTES));
        scrubber = new Scrubber(folder, loop, chores, slots, nodeSettings, metrics);
        cleaner = new Cleaner(loop, nodeSettings, metrics.cleaner().waitingLogs());
        Inventory inventory = Inventory.of(folder);
        stored = inventory.stored();
        loop.execute(() -> start(inventory));
    }

    /**
     * The logs that were found at the start, including those of which only a checkpoint entry or a set-aside copy is
     * left. A log to which nothing was ever appended leaves no trace.
     */
    public List<LogName> stored() {
        return stored;
    }

    /**
     * Recovers a log, or gives an empty one if there is none, and calls back on its owner. Damage changes nothing on
     * disk. A log of this name that is still open, faulted or not, stops first.
     */
    public void open(
            LogName name,
            Loop owner,
            Settings topicSettings,
            Consumer<PartitionLog> opened,
            Consumer<LogFault> failed) {
        withSlot(name, slot -> {
            slot.open(shareOf(owner), topicSettings, producerExpirationMillis, opened, failed);
            scrubber.start();
        });
    }

    /**
     * Deletes a log in any state, with its set-aside copies, and calls back on the loop given. An open log stops a
     * little after this call, so it may still call back meanwhile. If the disk fails, that is logged, {@code done} runs
     * all the same, and the next start finds what is left.
     */
    public void delete(LogName name, Loop caller, Runnable done) {
        withSlot(name, slot -> slot.delete(caller, done));
    }

    /**
     * Moves a faulted log out of the way, and calls back on the loop given. From then on, also after a restart, the log
     * opens empty and healthy, or as a {@link Salvage} left it, so the replica must already have given up its
     * candidacy. Two copies are kept at most: the first and the latest.
     */
    public void setAside(LogName name, Loop caller, Runnable done, Consumer<LogFault> failed) {
        withSlot(name, slot -> slot.setAside(caller, done, failed));
    }

    /** Deletes a log's set-aside copies. It does not touch the disk if there are none. */
    public void discardSetAside(LogName name) {
        withSlot(name, LogSlot::discardCopies);
    }

    /** How much more the logs may take before the disk is down to its reserve. It can be negative. */
    public long spareBytes() {
        return space.spareBytes();
    }

    /** What the logs of this loop have yet to sync. Use the result only on that loop. */
    public SyncBacklog backlog(Loop owner) {
        return shareOf(owner).backlog();
    }

    /**
     * Syncs, snapshots and checkpoints every log, and calls back on the store's loop. The logs' loops and the disk
     * threads must run until then.
     *
     * @param allSyncedAndRecorded gets false if a write failed, a log is faulted, or a log has not been recovered since
     *     a crash
     */
    public void close(Consumer<Boolean> allSyncedAndRecorded) {
        loop.execute(() -> {
            check(!isClosed, "a store is closed once", dataFolder.path());
            isClosed = true;
            scrubber.stop();
            space.stop();
            List<LogSlot> closing = List.copyOf(slots.values());
            List<Boolean> outcomes = new ArrayList<>();
            if (closing.isEmpty()) {
                finishClosing(true, allSyncedAndRecorded);
            }
            for (LogSlot slot : closing) {
                slot.close(isSynced -> {
                    outcomes.add(isSynced);
                    if (outcomes.size() == closing.size()) {
                        finishClosing(!outcomes.contains(false), allSyncedAndRecorded);
                    }
                });
            }
        });
    }

    private void start(Inventory inventory) {
        checkpointer.start();
        space.start();
        boolean afterCrash = dataFolder.cleanStopEpoch().isEmpty();
        for (LogName name : stored) {
            slotOf(name)
                    .foundAtStart(
                            inventory.setAside().contains(name),
                            inventory.salvaged().contains(name),
                            afterCrash);
        }
        inventory.halfDeleted().forEach(name -> slotOf(name).resumeDeletion());
        inventory.leftovers().forEach(name -> slotOf(name).eraseLeftover());
    }

    private void finishClosing(boolean allSynced, Consumer<Boolean> done) {
        checkpointer.stop();
        Consumer<Boolean> closeFiles = isClean -> chores.perform(
                () -> {
                    files.closeUnder(dataFolder.path());
                    redo.close();
                },
                () -> done.accept(isClean),
                cause -> done.accept(false));
        checkpointer.record(() -> closeFiles.accept(allSynced), cause -> closeFiles.accept(false));
    }

    private void withSlot(LogName name, Consumer<LogSlot> operation) {
        loop.execute(() -> {
            if (!isClosed) {
                operation.accept(slotOf(name));
            }
        });
    }

    private LogSlot slotOf(LogName name) {
        return slots.computeIfAbsent(
                name,
                absent -> new LogSlot(
                        new LogFolder(name, dataFolder.disk(), files, dataFolder.path(), ""),
                        loop,
                        jobs,
                        checkpointer,
                        disposal,
                        redo,
                        metrics,
                        () -> slots.remove(name)));
    }

    private LoopShare shareOf(Loop owner) {
        return shares.computeIfAbsent(
                owner,
                absent -> LoopShare.of(
                        owner, diskThreads, () -> cacheBytes / shares.size(), space, cleaner, redo, metrics));
    }
}
