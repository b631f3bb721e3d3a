package io.keelson.broker.access;

import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Has one loop's logins wait for the latest metadata, so that a user works everywhere once it has been created. They
 * share their questions, since any stranger can begin one.
 */
final class Freshness {
    /** A login does not wait out an election. */
    private static final long PATIENCE_MILLIS = 250;

    private final Loop loop;
    private final Consumer<Runnable> sync;
    private final Set<Runnable> unasked = new LinkedHashSet<>();
    private boolean isAsking;

    Freshness(Loop loop, Consumer<Runnable> sync) {
        this.loop = loop;
        this.sync = sync;
    }

    void await(Runnable task) {
        unasked.add(new Waiter(task));
        ask();
    }

    private void ask() {
        if (!isAsking && !unasked.isEmpty()) {
            isAsking = true;
            List<Runnable> covered = List.copyOf(unasked);
            unasked.clear();
            sync.accept(() -> {
                isAsking = false;
                covered.forEach(Runnable::run);
                ask();
            });
        }
    }

    private final class Waiter implements Runnable {
        private final Runnable task;
        private final Alarm impatience = loop.schedule(PATIENCE_MILLIS, this);
        private boolean hasRun;

        Waiter(Runnable task) {
            this.task = task;
        }

        @Override
        public void run() {
            if (!hasRun) {
                hasRun = true;
                impatience.cancel();
                unasked.remove(this);
                task.run();
            }
        }
    }
}
