package io.keelson.log;

import io.keelson.log.redo.RedoLog;
import io.keelson.loop.Loop;
import io.keelson.replication.log.LogFault;
import io.keelson.settings.Settings;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The life of the log of one name: opened, set aside, deleted, closed. It runs one operation at a time, in the order
 * asked. Owned by the store's loop; it reaches the open log only through that log's own loop.
 */
final class LogSlot {
    private static final Logger LOG = LoggerFactory.getLogger(LogSlot.class);

    private record Open(PartitionLog log, Loop owner) {}

    private final LogFolder folder;
    private final Loop loop;
    private final DiskJobs jobs;
    private final Checkpointer checkpointer;
    private final Disposal disposal;
    private final RedoLog redo;
    private final LogMetrics metrics;
    private final Runnable onVacant;

    /** The first is running, and ends by calling {@link #next}. */
    private final Queue<Runnable> operations = new ArrayDeque<>();

    private @Nullable Open open;
    private boolean hasCopies;
    private boolean hasSalvage;

    /** Whether the files, while no log is open on them, may hold less than this node once vouched for. */
    private boolean isInDoubt;

    /** @param onVacant runs when the slot has nothing left to remember */
    LogSlot(
            LogFolder folder,
            Loop loop,
            DiskJobs jobs,
            Checkpointer checkpointer,
            Disposal disposal,
            RedoLog redo,
            LogMetrics metrics,
            Runnable onVacant) {
        this.folder = folder;
        this.loop = loop;
        this.jobs = jobs;
        this.checkpointer = checkpointer;
        this.disposal = disposal;
        this.redo = redo;
        this.metrics = metrics;
        this.onVacant = onVacant;
    }

    void foundAtStart(boolean withCopies, boolean withSalvage, boolean afterCrash) {
        hasSalvage = withSalvage;
        hasCopies = withCopies;
        isInDoubt = afterCrash || withSalvage;
    }

    void open(
            LoopShare share,
            Settings topicSettings,
            long producerExpirationMillis,
            Consumer<PartitionLog> opened,
            Consumer<LogFault> failed) {
        enqueueWithoutLog(() -> {
            if (hasSalvage) {
                LogFault fault = new LogFault(
                        LogFault.Kind.SALVAGED,
                        "The log of %s has been salvaged, and can lead after an unclean election."
                                .formatted(folder.name()));
                share.loop().execute(() -> failed.accept(fault));
                loop.execute(this::next);
                return;
            }
            Checkpointer.Entry entry = checkpointer.entryOf(folder.name());
            Marks recorded = entry.marks();

            Survey survey = new Survey(folder, producerExpirationMillis, loop.wallClockMillis());
            jobs.run(
                    () -> {
                        redo.prepareToRecover(folder.folderName());
                        Survey.Findings found = survey.toRecover(recorded);
                        folder.clearSuspicion(found);
                        Restoration.Result restored = Restoration.apply(folder, found, redo);
                        folder.deleteLeftovers(found.manifest(), found.names().orElse(List.of()));
                        return restored;
                    },
                    restored -> share.loop().execute(() -> {
                        PartitionLog log = new PartitionLog(
                                folder, restored, topicSettings, producerExpirationMillis, share, entry, metrics);
                        loop.execute(() -> onOpened(new Open(log, share.loop())));
                        opened.accept(log);
                    }),
                    cause -> {
                        redo.onOffline(folder.folderName());
                        fail(cause, share.loop(), failed);
                    });
        });
    }

    void setAside(Loop caller, Runnable done, Consumer<LogFault> failed) {
        Consumer<IOException> onFailure = cause -> fail(cause, caller, failed);
        // The folder goes before its entry. A crash between the two leaves a log that is still seen to be damaged.
        Runnable forget = () -> checkpointer.forget(folder.name(), () -> onGone(caller, done), onFailure);
        enqueueWithoutLog(() -> {
            if (hasSalvage) {
                adoptSalvage(() -> onGone(caller, done), onFailure);
            } else {
                hasCopies = true;
                jobs.perform(
                        removing(() -> {
                            redo.payFor(folder.folderName());
                            disposal.setAside(folder);
                        }),
                        forget,
                        onFailure);
            }
        });
    }

    void discardCopies() {
        enqueue(() -> {
            if (hasCopies) {
                hasCopies = false;
                jobs.perform(() -> disposal.discardCopies(folder), this::next, this::onLeftBehind);
            } else {
                loop.execute(this::next);
            }
        });
    }

    void delete(Loop caller, Runnable done) {
        Consumer<IOException> onFailure = cause -> {
            caller.execute(done);
            onLeftBehind(cause);
        };
        discardCopies();
        enqueueWithoutLog(() -> {
            hasSalvage = false;
            jobs.perform(
                    removing(() -> disposal.condemn(folder)),
                    () -> bury(() -> onGone(caller, done), onFailure),
                    onFailure);
        });
    }

    /** Finishes a deletion that got as far as renaming the folder. */
    void resumeDeletion() {
        enqueue(() -> bury(this::next, this::onLeftBehind));
    }

    /** Erases the remains of an earlier log of this name, and leaves the present one alone. */
    void eraseLeftover() {
        enqueue(() -> jobs.perform(() -> disposal.erase(folder), this::next, this::onLeftBehind));
    }

    /** Takes one step of a scrub. There is nothing to do unless the log is open. */
    void scrub(Stretch stretch, Consumer<LogScrub.Progress> done) {
        Consumer<LogScrub.Progress> finish = progress -> loop.execute(() -> {
            done.accept(progress);
            next();
        });
        enqueue(() -> {
            Open current = open;
            if (current == null) {
                finish.accept(LogScrub.Progress.OVER);
            } else {
                current.owner().execute(() -> current.log().scrub(stretch, finish));
            }
        });
    }

    /** Says whether everything that the log was given is known to be on disk. */
    void close(Consumer<Boolean> synced) {
        Consumer<Boolean> finish = isSynced -> {
            synced.accept(isSynced);
            next();
        };
        enqueue(() -> {
            Open current = open;
            if (current == null) {
                finish.accept(!isInDoubt);
            } else {
                current.owner()
                        .execute(() -> current.log()
                                .activity()
                                .close(isSynced -> loop.execute(() -> finish.accept(isSynced))));
            }
        });
    }

    /** The salvaged folder is renamed last, so after a crash at any step the next start does it all again. */
    private void adoptSalvage(Runnable done, Consumer<IOException> failed) {
        Runnable adopted = () -> {
            hasSalvage = false;
            done.run();
        };
        Runnable rename = () -> jobs.perform(() -> disposal.adoptSalvage(folder), adopted, failed);
        jobs.perform(
                () -> {
                    redo.payFor(folder.folderName());
                    disposal.keepOriginal(folder);
                    redo.revoke(folder.folderName());
                },
                () -> checkpointer.forget(folder.name(), rename, failed),
                failed);
    }

    private DiskJobs.Action removing(DiskJobs.Action removal) {
        return () -> {
            removal.run();
            redo.onRemoved(folder.folderName());
        };
    }

    private void bury(Runnable done, Consumer<IOException> failed) {
        Runnable erase = () -> jobs.perform(() -> disposal.erase(folder), done, failed);
        // The files go first, because on a full disk the checkpoint cannot be written until they have.
        jobs.perform(() -> disposal.empty(folder), () -> checkpointer.forget(folder.name(), erase, failed), failed);
    }

    private void onOpened(Open opened) {
        open = opened;
        next();
    }

    private void onGone(Loop caller, Runnable done) {
        isInDoubt = false;
        caller.execute(done);
        next();
    }

    private void fail(IOException cause, Loop caller, Consumer<LogFault> failed) {
        isInDoubt = true;
        LogFault fault = FaultReporter.report(folder.name(), cause, metrics);
        caller.execute(() -> failed.accept(fault));
        next();
    }

    private void onLeftBehind(IOException cause) {
        LOG.error(
                "{}: cannot delete its files, so they stay until the next start: {}", folder.name(), cause.toString());
        next();
    }

    /** Queues an operation that needs the files to itself, and so first stops any log that is open on them. */
    private void enqueueWithoutLog(Runnable operation) {
        enqueue(() -> {
            Open current = open;
            if (current == null) {
                operation.run();
            } else {
                open = null;
                isInDoubt = true;
                current.owner().execute(() -> current.log().activity().abandon(() -> loop.execute(operation)));
            }
        });
    }

    private void enqueue(Runnable operation) {
        operations.add(operation);
        if (operations.size() == 1) {
            operation.run();
        }
    }

    private void next() {
        operations.remove();
        if (!operations.isEmpty()) {
            operations.element().run();
        } else if (open == null && !hasCopies && !isInDoubt) {
            onVacant.run();
        }
    }
}
