package io.keelson.chaos;

import io.keelson.chaos.bank.Books;
import io.keelson.chaos.history.Findings;
import io.keelson.chaos.history.History;
import io.keelson.chaos.history.Outcome;
import io.keelson.chaos.history.Writes;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** How a run went. */
public record Verdict(
        ChaosPlan plan,
        Findings findings,
        History history,
        Books books,
        List<Fault> faults,
        Activity activity,
        Cleanups cleanups) {
    public Verdict {
        faults = List.copyOf(faults);
    }

    /** The faults of one kind, and the stalls of writes that they caused. */
    public record Tally(FaultKind kind, int count, long medianStallMillis, long longestStallMillis) {}

    /** One sentence. */
    public String headline() {
        if (findings.isClean()) {
            return String.format(
                    Locale.ROOT,
                    "No anomalies: %,d acknowledged writes came through %s.",
                    history.writes().count(Outcome.COMMITTED),
                    faults.size() == 1 ? "1 fault" : faults.size() + " faults");
        }
        return findings.counts().entrySet().stream()
                .map(entry -> String.format(Locale.ROOT, "%,d %s", entry.getValue(), entry.getKey()))
                .collect(Collectors.joining(", ", "Anomalies found: ", "."));
    }

    /** The writes by outcome and the reads, then a line on the clean-up, and one on the bank. */
    public String counts() {
        Writes writes = history.writes();
        return String.format(
                Locale.ROOT,
                "Writes: %,d committed, %,d refused, %,d unknown. Records read: %,d.\n"
                        + "Clean-up: %,d compactions, %,d tombstones removed, %,d segments expired, %,d fresh starts.\n"
                        + "Bank: %,d transactions committed, %,d aborted, %,d producers fenced, %,d rebalances,"
                        + " %,d coordinator takeovers.",
                writes.count(Outcome.COMMITTED),
                writes.count(Outcome.REFUSED),
                writes.count(Outcome.UNKNOWN),
                history.recordsRead(),
                cleanups.compactions(),
                findings.removedTombstones(),
                cleanups.expiredSegments(),
                cleanups.freshStarts(),
                books.count(Books.Event.COMMIT),
                books.count(Books.Event.ABORT),
                books.count(Books.Event.FENCED_TELLER),
                books.count(Books.Event.REBALANCE),
                cleanups.takeovers());
    }

    /** The longest that a partition committed nothing between the start of that fault and the start of the next. */
    public long stallMillis(int faultIndex) {
        long untilMillis =
                faultIndex + 1 < faults.size() ? faults.get(faultIndex + 1).startMillis() : Long.MAX_VALUE;
        return activity.longestStallMillis(faults.get(faultIndex).startMillis(), untilMillis);
    }

    /** One for each kind in the plan, even if its turn never came. */
    public List<Tally> tallies() {
        return plan.faults().stream().map(this::tallyOf).toList();
    }

    /** A stall, for a person to read. */
    public static String stallText(long millis) {
        return millis == 0 ? "none" : String.format(Locale.ROOT, "%.2f s", millis / 1000.0);
    }

    private Tally tallyOf(FaultKind kind) {
        long[] stalls = IntStream.range(0, faults.size())
                .filter(index -> faults.get(index).kind() == kind)
                .mapToLong(this::stallMillis)
                .sorted()
                .toArray();
        return stalls.length == 0
                ? new Tally(kind, 0, 0, 0)
                : new Tally(kind, stalls.length, stalls[stalls.length / 2], stalls[stalls.length - 1]);
    }
}
