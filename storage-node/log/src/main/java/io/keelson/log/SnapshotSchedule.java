package io.keelson.log;

import io.keelson.loop.Loop;
import java.util.LinkedHashSet;
import java.util.Set;

/**
 * Decides when the logs of one loop take snapshots, which keep recovery short: soon for a log that has gathered many
 * bytes, after a minute for any other, and only so many a second. It costs nothing while idle. Owned by that loop.
 */
final class SnapshotSchedule {
    private static final long URGENT_BYTES = 32 << 20;
    private static final long MAX_AGE_MILLIS = 60_000;
    private static final long TICK_MILLIS = 250;
    private static final int MAX_PER_TICK = 16;

    private final Loop loop;

    /** Both are in the order in which their members joined. */
    private final Set<Debt> owing = new LinkedHashSet<>();

    private final Set<Debt> urgent = new LinkedHashSet<>();
    private boolean isTicking;

    SnapshotSchedule(Loop loop) {
        this.loop = loop;
    }

    Debt newDebt(Runnable onDue) {
        return new Debt(onDue);
    }

    private void keepTicking() {
        if (!isTicking && !owing.isEmpty()) {
            isTicking = true;
            loop.schedule(TICK_MILLIS, this::tick);
        }
    }

    private void tick() {
        isTicking = false;
        for (int left = MAX_PER_TICK; left > 0 && !owing.isEmpty(); left--) {
            Debt next = (urgent.isEmpty() ? owing : urgent).iterator().next();
            if (urgent.isEmpty() && loop.nowMillis() - next.sinceMillis < MAX_AGE_MILLIS) {
                break;
            }
            next.leaveQueues();
            next.isDue = true;
            next.onDue.run();
        }
        keepTicking();
    }

    /** The bytes of one log that no snapshot covers. */
    final class Debt {
        private final Runnable onDue;
        private long bytes;
        private long sinceMillis;
        private boolean isDue;

        private Debt(Runnable onDue) {
            this.onDue = onDue;
        }

        boolean isOwed() {
            return bytes > 0;
        }

        boolean isDue() {
            return isDue;
        }

        void add(int addedBytes) {
            if (bytes == 0) {
                sinceMillis = loop.nowMillis();
                owing.add(this);
                keepTicking();
            }
            bytes += addedBytes;
            if (bytes >= URGENT_BYTES && !isDue) {
                urgent.add(this);
            }
        }

        /** Makes a snapshot due now, though nothing may have been appended. */
        void callIn() {
            leaveQueues();
            bytes = Math.max(1, bytes);
            isDue = true;
        }

        void clear() {
            leaveQueues();
            bytes = 0;
            isDue = false;
        }

        private void leaveQueues() {
            owing.remove(this);
            urgent.remove(this);
        }
    }
}
