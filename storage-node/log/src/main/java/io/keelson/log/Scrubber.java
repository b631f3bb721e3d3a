package io.keelson.log;

import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import io.keelson.model.PartitionId;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Predicate;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Walks all the logs of a node in the order of their partitions, and has each verify its files, so that damage is found
 * while other replicas are still intact. One small step is in flight at a time, and a pause follows each. Between
 * passes it is one timer. Owned by the store's loop.
 */
final class Scrubber {
    private static final Logger LOG = LoggerFactory.getLogger(Scrubber.class);

    /** Lets the node open the rest of its logs first, since a pass skips those that it has not heard of. */
    private static final long WARM_UP_MILLIS = 5000;

    private static final long SAVE_PERIOD_MILLIS = 5000;

    /** What any step counts as, so that many small logs are throttled too. */
    private static final long MIN_STEP_BYTES = 4 << 10;

    private final DataFolder folder;
    private final Loop loop;
    private final DiskJobs chores;
    private final Map<LogName, LogSlot> slots;
    private final LogMetrics metrics;
    private final long intervalMillis;
    private final long bytesPerSecond;
    private final Queue<LogName> toVisit = new ArrayDeque<>();
    private Stretch rest = Stretch.WHOLE;
    private long passStartMillis;
    private long savedMillis;
    private Alarm alarm = Alarm.NONE;
    private boolean isStarted;
    private boolean isStopped;

    /** @param slots the store's own, which it goes on changing */
    Scrubber(
            DataFolder folder,
            Loop loop,
            DiskJobs chores,
            Map<LogName, LogSlot> slots,
            Settings nodeSettings,
            LogMetrics metrics) {
        this.folder = folder;
        this.loop = loop;
        this.chores = chores;
        this.slots = slots;
        this.metrics = metrics;
        this.intervalMillis = nodeSettings.get(NodeSettings.LOG_SCRUB_INTERVAL_MS);
        this.bytesPerSecond = nodeSettings.get(NodeSettings.LOG_SCRUB_BYTES_PER_SECOND);
    }

    /** Call this whenever a log is opened. Only the first call counts. */
    void start() {
        if (!isStarted) {
            isStarted = true;
            savedMillis = loop.nowMillis();
            after(Math.min(WARM_UP_MILLIS, intervalMillis), this::resume);
        }
    }

    void stop() {
        isStopped = true;
        alarm.cancel();
    }

    private void resume() {
        Bookmark bookmark = folder.bookmarkAtStart().orElse(Bookmark.afterPassOf(loop.wallClockMillis()));
        passStartMillis = bookmark.passStartMillis();
        if (bookmark.partition().isEmpty()) {
            awaitNextPass(folder.bookmarkAtStart().isEmpty());
            return;
        }
        PartitionId reached = bookmark.partition().get();
        planVisits(name -> name.partition().compareTo(reached) >= 0);
        if (!toVisit.isEmpty() && toVisit.element().partition().equals(reached)) {
            rest = bookmark.rest();
        }
        step();
    }

    private void awaitNextPass(boolean isNews) {
        long elapsedMillis = loop.wallClockMillis() - passStartMillis;
        // A pass that began in the future shows that the clock was set back, and nothing else can be told from it.
        long waitMillis = elapsedMillis < 0 ? 0 : Math.max(0, intervalMillis - elapsedMillis);
        Runnable await = () -> after(waitMillis, this::beginPass);
        if (isNews && (waitMillis >= SAVE_PERIOD_MILLIS || isSaveDue())) {
            save(Bookmark.afterPassOf(passStartMillis), await);
        } else {
            await.run();
        }
    }

    private void beginPass() {
        passStartMillis = loop.wallClockMillis();
        planVisits(name -> true);
        step();
    }

    private void planVisits(Predicate<LogName> isLeft) {
        slots.keySet().stream()
                .filter(isLeft)
                .sorted(Comparator.comparing(LogName::partition))
                .forEach(toVisit::add);
    }

    private void step() {
        LogName name = toVisit.peek();
        if (name == null) {
            metrics.scrubPasses().inc();
            awaitNextPass(true);
        } else if (isSaveDue()) {
            save(new Bookmark(passStartMillis, Optional.of(name.partition()), rest), () -> after(0, this::step));
        } else {
            LogSlot slot = slots.get(name);
            if (slot == null) {
                onStep(LogScrub.Progress.OVER);
            } else {
                slot.scrub(rest, this::onStep);
            }
        }
    }

    private void onStep(LogScrub.Progress progress) {
        metrics.scrubbedBytes().inc(progress.verifiedBytes());
        rest = progress.rest();
        if (rest.isEmpty()) {
            toVisit.remove();
            rest = Stretch.WHOLE;
        }
        after(Math.max(1, Math.max(MIN_STEP_BYTES, progress.verifiedBytes()) * 1000 / bytesPerSecond), this::step);
    }

    private boolean isSaveDue() {
        return loop.nowMillis() - savedMillis >= SAVE_PERIOD_MILLIS;
    }

    private void save(Bookmark bookmark, Runnable then) {
        Runnable proceed = () -> {
            savedMillis = loop.nowMillis();
            then.run();
        };
        chores.perform(() -> bookmark.write(folder.disk(), folder.path()), proceed, cause -> {
            // All that depends on it is where the next run resumes, and the checkpoint reports a failing disk.
            LOG.debug("Could not record the scrub's place: {}", cause.toString());
            proceed.run();
        });
    }

    private void after(long delayMillis, Runnable task) {
        if (!isStopped) {
            alarm = loop.schedule(delayMillis, task);
        }
    }
}
