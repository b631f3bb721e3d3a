package io.keelson.log.redo;

import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Which logs have patches that count, and which of those still owe their segments a force. Not for two threads. */
final class Debts {
    static final long NONE = Long.MAX_VALUE;

    private static final class Debt {
        long lastSequence;
        long owedSequence = NONE;
        Place furthest;

        Debt(Place furthest) {
            this.furthest = furthest;
        }
    }

    private final Map<String, Debt> byLog = new HashMap<>();

    void add(Patch patch, long sequence, boolean isOwed) {
        Place end = patch.end();
        Debt debt = byLog.computeIfAbsent(patch.folder(), any -> new Debt(end));
        debt.lastSequence = sequence;
        debt.owedSequence = Math.min(debt.owedSequence, isOwed ? sequence : NONE);
        if (end.compareTo(debt.furthest) > 0) {
            debt.furthest = end;
        }
    }

    /** The log no longer needs its patches up to and including this sequence. */
    void settle(String log, long sequence) {
        Debt debt = byLog.get(log);
        if (debt != null) {
            debt.owedSequence = sequence >= debt.lastSequence ? NONE : Math.max(debt.owedSequence, sequence + 1);
        }
    }

    boolean owes(String log) {
        Debt debt = byLog.get(log);
        return debt != null && debt.owedSequence != NONE;
    }

    /** The logs that owe a frame before this one, in the order of their names. */
    Stream<String> owingBefore(long sequence) {
        return byLog.entrySet().stream()
                .filter(debt -> debt.getValue().owedSequence < sequence)
                .map(Map.Entry::getKey)
                .sorted();
    }

    /** Whether a patch of the log reaches past the place. */
    boolean reachesPast(String log, Place place) {
        Debt debt = byLog.get(log);
        return debt != null && debt.furthest.compareTo(place) > 0;
    }

    /** The oldest frame that a power cut would call for, or {@link #NONE}. */
    long oldestOwedSequence() {
        return byLog.values().stream()
                .mapToLong(debt -> debt.owedSequence)
                .min()
                .orElse(NONE);
    }

    /** Forgets the patches that no longer count. */
    void follow(Ledger ledger) {
        byLog.entrySet().removeIf(debt -> !ledger.counts(debt.getKey(), debt.getValue().lastSequence));
    }
}
