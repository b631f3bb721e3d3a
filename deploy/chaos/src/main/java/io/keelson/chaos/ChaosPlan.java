package io.keelson.chaos;

import static io.keelson.model.Invariant.check;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * What a run will do. In each round every one of the faults has a turn, in an order that the seed chooses.
 *
 * @param durationSeconds no fault begins later than this; with 0, {@code rounds} ends the run instead
 */
public record ChaosPlan(
        long seed, List<FaultKind> faults, int nodeCount, int durationSeconds, int rounds, boolean isSecure) {
    public static final int MIN_NODES = 3;
    public static final int MAX_NODES = 7;

    /** The history of a longer run would not fit the command's heap. */
    public static final int MAX_SECONDS = 3600;

    public static final int MAX_ROUNDS = 30;

    public ChaosPlan {
        faults = faults.stream().distinct().sorted().toList();
        check(!faults.isEmpty(), "there is a fault to inject", faults);
        check((durationSeconds > 0) != (rounds > 0), "either time or rounds end a run", durationSeconds);
    }

    /** The command that runs this plan. */
    public String command() {
        return "keelson chaos --seed " + seed
                + (rounds > 0 ? " --rounds " + rounds : " --duration " + durationSeconds)
                + (isSecure ? " --secure" : "")
                + (nodeCount == MIN_NODES ? "" : " --nodes " + nodeCount)
                + (faults.size() == FaultKind.values().length
                        ? ""
                        : faults.stream().map(FaultKind::toString).collect(Collectors.joining(",", " --faults ", "")));
    }

    boolean isOver(int faultsDone, long elapsedMillis) {
        return rounds > 0 ? faultsDone >= rounds * faults.size() : elapsedMillis >= durationSeconds * 1000L;
    }

    /** The faults, round after round without end. */
    Iterator<FaultKind> schedule() {
        Random order = new Random(new SplittableRandom(seed).nextLong());
        return Stream.generate(() -> {
                    List<FaultKind> round = new ArrayList<>(faults);
                    Collections.shuffle(round, order);
                    return round;
                })
                .flatMap(List::stream)
                .iterator();
    }
}
