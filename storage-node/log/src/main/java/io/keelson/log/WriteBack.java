package io.keelson.log;

import io.keelson.log.redo.RedoLog;
import io.keelson.loop.Loop;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Has the logs of one loop force what only the redo log holds for certain, a few at a time: a log that has gathered
 * many bytes, so that no force is long, and one that keeps too much of the redo log in use. Owned by that loop.
 */
final class WriteBack {
    private static final long DUE_BYTES = 4 << 20;
    private static final long TICK_MILLIS = 250;
    private static final int MAX_RUNNING = 2;

    private final Loop loop;
    private final RedoLog redo;
    private final DiskJobs jobs;

    /** In the order of their oldest frames. */
    private final Set<Debt> owing = new LinkedHashSet<>();

    private final Set<Debt> large = new LinkedHashSet<>();
    private int running;
    private boolean isTicking;
    private boolean isRetiring;

    WriteBack(Loop loop, RedoLog redo, DiskJobs jobs) {
        this.loop = loop;
        this.redo = redo;
        this.jobs = jobs;
    }

    /** @param force starts one, and runs its argument when that has ended, however it does */
    Debt newDebt(Consumer<Runnable> force) {
        return new Debt(force);
    }

    private void proceed() {
        while (running < MAX_RUNNING && !owing.isEmpty()) {
            Debt oldest = owing.iterator().next();
            if (oldest.firstSequence >= redo.overdueSequence() && large.isEmpty()) {
                return;
            }
            Debt next = oldest.firstSequence < redo.overdueSequence()
                    ? oldest
                    : large.iterator().next();
            next.clear();
            running++;
            next.force.accept(() -> loop.execute(this::onForced));
        }
    }

    private void onForced() {
        running--;
        proceed();
    }

    /** Other loops fill the redo log too, and logs also pay their debts by themselves. */
    private void tick() {
        isTicking = false;
        proceed();
        if (!isRetiring) {
            isRetiring = true;
            jobs.perform(redo::retire, () -> isRetiring = false, cause -> isRetiring = false);
        }
        if (!owing.isEmpty()) {
            keepTicking();
        }
    }

    /** Some file of the redo log may have become free. */
    void keepTicking() {
        if (!isTicking) {
            isTicking = true;
            loop.schedule(TICK_MILLIS, this::tick);
        }
    }

    /** The bytes of one log whose force has yet to start. */
    final class Debt {
        private final Consumer<Runnable> force;
        private long firstSequence;
        private long bytes;

        private Debt(Consumer<Runnable> force) {
            this.force = force;
        }

        void add(long sequence, long addedBytes) {
            if (owing.add(this)) {
                firstSequence = sequence;
            }
            bytes += addedBytes;
            if (bytes >= DUE_BYTES) {
                large.add(this);
            }
            keepTicking();
            proceed();
        }

        void clear() {
            owing.remove(this);
            large.remove(this);
            bytes = 0;
        }
    }
}
