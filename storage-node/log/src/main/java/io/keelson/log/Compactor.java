package io.keelson.log;

import io.keelson.proto.v1.PartitionStorage;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One log's turns at the {@link Cleaner}. It runs a {@link Pass} one small disk job at a time, at the allowed speed,
 * and commits each segment that comes of it. A pass that fails costs this log a pause, and nothing else: only damage in
 * the log's own files takes it offline. Owned by the log's loop.
 */
final class Compactor {
    private static final Logger LOG = LoggerFactory.getLogger(Compactor.class);
    private static final long NANOS_PER_MILLI = 1_000_000;
    private static final Pass.Step.Failed NO_ROOM = Pass.Step.Failed.forLackOf("room for the manifest");

    private enum State {
        IDLE,
        QUEUED,
        /** It has the turn, and has yet to plan. */
        GRANTED,
        RUNNING,
        BACKING_OFF
    }

    private final PartitionLog log;
    private final LogFolder folder;
    private final ManifestKeeper keeper;
    private final LoopShare share;
    private final CleanerMetrics metrics;
    private final Supplier<Optional<Pass.Plan>> planner;
    private final Runnable onChange;

    private State state = State.IDLE;
    private @Nullable Run run;
    private Optional<String> lastFailure = Optional.empty();
    private long reclaimedBytes;

    Compactor(
            PartitionLog log,
            LogFolder folder,
            ManifestKeeper keeper,
            LoopShare share,
            CleanerMetrics metrics,
            Supplier<Optional<Pass.Plan>> planner,
            Runnable onChange) {
        this.log = log;
        this.folder = folder;
        this.keeper = keeper;
        this.share = share;
        this.metrics = metrics;
        this.planner = planner;
        this.onChange = onChange;
    }

    boolean isRunning() {
        return state == State.RUNNING;
    }

    /** Asks for a turn, unless it has already or must wait. */
    void apply(double dirtyRatio) {
        if (state == State.IDLE) {
            state = State.QUEUED;
            share.cleaner().apply(dirtyRatio, share.loop(), this::onTurn);
        }
    }

    /** Ends the pass at its next step. What it has committed stays. */
    void cancel() {
        if (run != null) {
            run.isCancelled = true;
        }
    }

    /** Ends the pass at once, and leaves its files to whoever deletes or recovers the log. */
    void abandon() {
        forgetFailure();
        if (state == State.GRANTED || state == State.RUNNING) {
            release(State.IDLE);
        }
    }

    /** The log has been compacted, or no longer needs to be. */
    void forgetFailure() {
        metrics.failingLogs().dec(lastFailure.isPresent() ? 1 : 0);
        lastFailure = Optional.empty();
    }

    void describe(PartitionStorage.Builder storage) {
        storage.setReclaimedBytes(reclaimedBytes);
        if (run != null) {
            storage.setCompactionProgress(run.progress);
        } else if (state == State.QUEUED) {
            storage.addHolds(
                    "The cleaner is busy with other logs. log.cleaner.io.max.bytes.per.second sets its speed.");
        }
        lastFailure
                .map(cause -> "The last compaction failed, and is tried again: " + cause + ".")
                .ifPresent(hold -> storage.addHolds(hold).addObstacles(hold));
    }

    /** Requires a log that is free. */
    void proceed() {
        if (state == State.GRANTED && !keeper.isBusy()) {
            planner.get().ifPresentOrElse(this::begin, () -> release(State.IDLE));
        } else if (state == State.GRANTED && keeper.lacksRoom()) {
            // The keeper stays busy for as long as the disk is full, and other logs are waiting for the turn.
            backOff(NO_ROOM.cause());
        }
        if (run != null) {
            run.proceed();
        }
    }

    private void onTurn() {
        state = State.GRANTED;
        if (log.activity().isOnline()) {
            onChange.run();
        } else {
            abandon();
        }
    }

    private void begin(Pass.Plan plan) {
        state = State.RUNNING;
        run = new Run(new Pass(folder, plan, share.cleaner().bufferBytes(), share.space()));
    }

    private void release(State next) {
        state = next;
        run = null;
        share.cleaner().release();
    }

    private void backOff(String cause) {
        if (!lastFailure.equals(Optional.of(cause))) {
            LOG.warn("{}: compaction failed, and will be tried again: {}.", folder.name(), cause);
        }
        metrics.failingLogs().inc(lastFailure.isEmpty() ? 1 : 0);
        lastFailure = Optional.of(cause);
        metrics.failures().inc();
        release(State.BACKING_OFF);
        share.loop().schedule(share.cleaner().backoffMillis(), () -> {
            state = State.IDLE;
            onChange.run();
        });
    }

    /** A pass under way. It waits for one thing at a time: a job, the throttle, or the manifest. */
    private final class Run {
        private final Pass pass;
        private final long startNanos = share.loop().nowNanos();
        private final long reclaimedBefore = reclaimedBytes;

        /** What the last job came to, or null while waiting. */
        private Pass.@Nullable Step outcome = new Pass.Step.Worked(0, 0);

        private long notBeforeNanos = startNanos;
        private double progress;
        private boolean isCancelled;

        Run(Pass pass) {
            this.pass = pass;
        }

        void proceed() {
            Pass.Step step = outcome;
            boolean needsManifest = step instanceof Pass.Step.Rewrote || step instanceof Pass.Step.Finished;
            if (needsManifest && keeper.isBusy()) {
                // On a full disk the keeper may be waiting for the very space that this pass holds.
                step = keeper.lacksRoom() ? NO_ROOM : null;
            }
            if (step == null) {
                return;
            }
            outcome = null;
            if (isCancelled) {
                discard(() -> release(State.IDLE));
            } else if (step instanceof Pass.Step.Failed failed) {
                discard(() -> backOff(failed.cause()));
            } else if (step instanceof Pass.Step.Rewrote rewrote) {
                swap(rewrote);
            } else if (step instanceof Pass.Step.Finished finished) {
                finish(finished);
            } else {
                work();
            }
        }

        private void work() {
            long nowNanos = share.loop().nowNanos();
            long pauseMillis = (notBeforeNanos - nowNanos) / NANOS_PER_MILLI;
            if (pauseMillis > 0) {
                share.loop().schedule(pauseMillis, () -> resume(new Pass.Step.Worked(0, progress)));
                return;
            }
            log.activity().read(pass::step, step -> {
                if (step instanceof Pass.Step.Worked worked) {
                    metrics.movedBytes().inc(worked.movedBytes());
                    progress = worked.progress();
                    // A timer that fires a little late is made up for, and a longer stall is not.
                    notBeforeNanos = Math.max(notBeforeNanos, nowNanos - NANOS_PER_MILLI)
                            + share.cleaner().nanosFor(worked.movedBytes());
                }
                resume(step);
            });
        }

        private void swap(Pass.Step.Rewrote rewrote) {
            keeper.change(
                    keeper.manifest().swapping(rewrote.segment()),
                    () -> {
                        pass.onSwapped(keeper.manifest());
                        reclaimedBytes += rewrote.reclaimedBytes();
                        metrics.reclaimedBytes().inc(rewrote.reclaimedBytes());
                        outcome = new Pass.Step.Worked(0, progress);
                    },
                    () -> outcome = NO_ROOM);
        }

        private void finish(Pass.Step.Finished finished) {
            Manifest manifest = keeper.manifest();
            CompactionMarks marks =
                    finished.applyTo(manifest.marks(), share.clock().latestMillis());
            keeper.change(manifest.withMarks(marks), () -> onFinished(keeper.manifest()), () -> outcome = NO_ROOM);
        }

        private void onFinished(Manifest manifest) {
            long sizeBytes = Segment.sizeOf(manifest.segments());
            LOG.info(
                    "{}: compacted up to offset {} in {} ms, from {} bytes to {} in {} segments.",
                    folder.name(),
                    manifest.marks().compactedEndOffset(),
                    (share.loop().nowNanos() - startNanos) / NANOS_PER_MILLI,
                    sizeBytes + reclaimedBytes - reclaimedBefore,
                    sizeBytes,
                    manifest.segments().size());
            forgetFailure();
            metrics.passes().inc();
            metrics.lastSuccessMillis().set(share.loop().wallClockMillis());
            release(State.IDLE);
        }

        private void discard(Runnable then) {
            log.activity().tidy(pass::discard, () -> {
                then.run();
                onChange.run();
            });
        }

        private void resume(Pass.Step step) {
            outcome = step;
            onChange.run();
        }
    }
}
