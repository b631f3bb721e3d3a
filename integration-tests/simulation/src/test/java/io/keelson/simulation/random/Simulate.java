package io.keelson.simulation.random;

import io.keelson.simulation.SimulationLog;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Runs a range of seeds on all processors, and reports what they held. */
@Command(
        name = "simulate",
        mixinStandardHelpOptions = true,
        showDefaultValues = true,
        description = "Runs whole clusters under random faults, one for each seed. Exits 1 if a seed fails, or"
                + " if 50 or more seeds left something untested.")
public final class Simulate implements Callable<Integer> {
    private static final int SEEDS_THAT_COVER_EVERYTHING = 50;

    @Option(names = "--seeds", paramLabel = "N", description = "How many seeds to run.")
    private long seeds = 1000;

    @Option(names = "--first", paramLabel = "SEED", description = "The first seed.")
    private long first = 1;

    @Option(names = "--max-failures", paramLabel = "N", description = "Stops after this many seeds have failed.")
    private int maxFailures = 1;

    @Option(names = "--log", description = "Prints the faults and the nodes' logs, and runs on one thread.")
    private boolean log;

    private final AtomicLong done = new AtomicLong();
    private final AtomicInteger failures = new AtomicInteger();
    private final Tally tally = new Tally();

    public static void main(String[] arguments) {
        System.exit(new CommandLine(new Simulate()).execute(arguments));
    }

    @Override
    public Integer call() {
        if (log) {
            SimulationLog.turnOn();
        }
        tally.expectEveryFault();
        Banking.expectEverything(tally);
        AtomicLong next = new AtomicLong(first);
        IntStream.range(0, log ? 1 : Runtime.getRuntime().availableProcessors())
                .parallel()
                .forEach(worker -> {
                    for (long seed = next.getAndIncrement();
                            seed - first < seeds && failures.get() < maxFailures;
                            seed = next.getAndIncrement()) {
                        run(seed);
                    }
                });
        if (failures.get() > 0) {
            System.out.printf("%d of %d seeds failed.%n", failures.get(), done.get());
            return 1;
        }
        System.out.printf("%s%n%d seeds, no anomaly.%n", tally, done.get());
        if (seeds >= SEEDS_THAT_COVER_EVERYTHING
                && !tally.thingsThatNeverHappened().isEmpty()) {
            System.out.println("Never happened, and so was not tested: " + tally.thingsThatNeverHappened());
            return 1;
        }
        return 0;
    }

    private void run(long seed) {
        try {
            tally.addAll(new Run(seed).execute().tally());
        } catch (AssertionError failure) {
            failures.incrementAndGet();
            System.out.println(failure.getMessage());
            if (log) {
                failure.getCause().printStackTrace(System.out);
            }
        }
        if (done.incrementAndGet() % 500 == 0) {
            System.err.println(done.get() + " seeds");
        }
    }
}
