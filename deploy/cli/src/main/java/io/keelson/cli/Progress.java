package io.keelson.cli;

import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** The running totals of produce or consume, shown once a second to a person who would otherwise see nothing. */
final class Progress {
    private static final long INTERVAL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Terminal terminal;
    private final boolean isShown;
    private long shownAtNanos = System.nanoTime();
    private long shownBytes;

    /** The records travel on the stream named in or out. If a person is at that one, a status would be in the way. */
    Progress(Terminal terminal, String recordStream) {
        this.terminal = terminal;
        this.isShown = Terminal.isInteractive("err") && !Terminal.isInteractive(recordStream);
    }

    void update(long records, long bytes) {
        long nowNanos = System.nanoTime();
        if (isShown && nowNanos - shownAtNanos >= INTERVAL_NANOS) {
            double megabytesPerSecond = (bytes - shownBytes) * 1e3 / (nowNanos - shownAtNanos);
            terminal.showStatus(String.format(
                    Locale.ROOT, "%,d records, %,.1f MB, %,.1f MB/s", records, bytes / 1e6, megabytesPerSecond));
            shownAtNanos = nowNanos;
            shownBytes = bytes;
        }
    }
}
