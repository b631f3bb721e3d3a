package io.keelson.log;

import static java.util.Objects.requireNonNull;

import io.keelson.loop.Alarm;
import io.keelson.loop.Loop;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the checkpoint file up to date with what the logs publish. One write is in flight at a time, and it serves all
 * who asked before it began. Owned by the store's loop.
 */
final class Checkpointer {
    private static final Logger LOG = LoggerFactory.getLogger(Checkpointer.class);

    private static final long PERIOD_MILLIS = 1000;

    private record Waiter(Runnable done, Consumer<IOException> failed) {}

    private final CheckpointFile file;
    private final Loop loop;
    private final DiskJobs jobs;
    private final Map<LogName, Entry> entries = new LinkedHashMap<>();

    /** Whether an entry may differ from the file. Set from any loop. */
    private final AtomicBoolean isStale = new AtomicBoolean();

    private List<Waiter> waiters = new ArrayList<>();
    private @Nullable Alarm timer;
    private boolean isWriting;
    private boolean isFailing;

    Checkpointer(CheckpointFile file, Map<LogName, Marks> recorded, Executor diskThreads, Loop loop) {
        this.file = file;
        this.loop = loop;
        this.jobs = new DiskJobs(diskThreads, loop, 1);
        recorded.forEach((name, marks) -> entries.put(name, new Entry(marks)));
    }

    void start() {
        timer = loop.repeat(PERIOD_MILLIS, this::writeIfStale);
    }

    void stop() {
        requireNonNull(timer).cancel();
    }

    Entry entryOf(LogName name) {
        return entries.computeIfAbsent(name, absent -> new Entry(Marks.NONE));
    }

    /** Durably removes the entry of a log that is not open. */
    void forget(LogName name, Runnable done, Consumer<IOException> failed) {
        Entry entry = entries.remove(name);
        if (entry != null) {
            entry.publish(Marks.NONE);
        }
        record(done, failed);
    }

    /** Calls back once all that was published before this call is durable. */
    void record(Runnable done, Consumer<IOException> failed) {
        waiters.add(new Waiter(done, failed));
        writeIfStale();
    }

    private void writeIfStale() {
        if (isWriting) {
            return;
        }
        List<Waiter> served = waiters;
        waiters = new ArrayList<>();
        if (!isStale.getAndSet(false)) {
            served.forEach(waiter -> loop.execute(waiter.done()));
            return;
        }
        Map<LogName, Marks> current = new LinkedHashMap<>();
        entries.forEach((name, entry) -> {
            Marks marks = entry.marks;
            if (!marks.equals(Marks.NONE)) {
                current.put(name, marks);
            }
        });
        isWriting = true;
        jobs.perform(() -> file.write(current), () -> onWritten(served), cause -> onFailed(served, cause));
    }

    private void onWritten(List<Waiter> served) {
        isFailing = false;
        served.forEach(waiter -> waiter.done().run());
        serveLaterWaiters();
    }

    /** Trying again is safe here, unlike in a log, because every byte is written again. */
    private void onFailed(List<Waiter> served, IOException cause) {
        if (!isFailing) {
            LOG.error("Cannot write the checkpoint: {}. Check the disk and its free space.", cause.toString());
        }
        isFailing = true;
        isStale.set(true);
        served.forEach(waiter -> waiter.failed().accept(cause));
        serveLaterWaiters();
    }

    private void serveLaterWaiters() {
        isWriting = false;
        if (!waiters.isEmpty()) {
            writeIfStale();
        }
    }

    /** One log's line in the checkpoint. The log uses it from its own loop. */
    final class Entry {
        private volatile Marks marks;

        private Entry(Marks marks) {
            this.marks = marks;
        }

        Marks marks() {
            return marks;
        }

        /** The marks will be recorded within about a second. */
        void publish(Marks newMarks) {
            if (!newMarks.equals(marks)) {
                marks = newMarks;
                isStale.set(true);
            }
        }

        /** Records what has been published now, and calls back on the loop given. */
        void recordNow(Loop caller, Runnable done, Consumer<IOException> failed) {
            loop.execute(() -> record(() -> caller.execute(done), cause -> caller.execute(() -> failed.accept(cause))));
        }
    }
}
