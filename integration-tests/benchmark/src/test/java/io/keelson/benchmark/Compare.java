package io.keelson.benchmark;

import ch.qos.logback.classic.Level;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** For each part of the work, gives each contender a turn in every round. It prints the medians. */
@Command(
        name = "compare",
        mixinStandardHelpOptions = true,
        description = "Measures Keelson against Apache Kafka on this machine, which should be doing nothing else.")
public final class Compare implements Callable<Integer> {
    @Option(names = "--rounds", description = "Default: ${DEFAULT-VALUE}.")
    private int rounds = 3;

    @Option(names = "--seconds", description = "Of each measurement of speed or latency. Default: ${DEFAULT-VALUE}.")
    private int seconds = 10;

    @Option(names = "--parts", split = ",", description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
    private Set<Part> parts;

    @Option(names = "--contenders", split = ",", description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
    private List<Contender> contenders = List.of(Contender.values());

    @Option(names = "--dir", description = "For the nodes' files and the results. Default: ${DEFAULT-VALUE}.")
    private Path folder = Path.of("integration-tests/benchmark/target/compare");

    private final Results results = new Results();

    public static void main(String[] arguments) {
        ((ch.qos.logback.classic.Logger) LoggerFactory.getLogger(Logger.ROOT_LOGGER_NAME)).setLevel(Level.ERROR);
        // It logs each attempt to reach a node that is down, and what does fail is thrown.
        ((ch.qos.logback.classic.Logger) LoggerFactory.getLogger("org.apache.kafka.clients.admin")).setLevel(Level.OFF);
        System.exit(new CommandLine(new Compare())
                .setCaseInsensitiveEnumValuesAllowed(true)
                .execute(arguments));
    }

    @Override
    public Integer call() throws IOException {
        Set<Part> chosen = parts == null ? EnumSet.allOf(Part.class) : EnumSet.copyOf(parts);
        long startNanos = System.nanoTime();
        Duration stolenBefore = stolenTime();
        Files.createDirectories(folder);
        if (chosen.remove(Part.START)) {
            compareStarts();
        }
        List<Entrant> entrants = new ArrayList<>();
        try {
            for (Contender contender : chosen.isEmpty() ? List.<Contender>of() : contenders) {
                entrants.add(new Entrant(contender, folder, Duration.ofSeconds(seconds)));
                entrants.get(entrants.size() - 1).start((figure, value) -> {});
            }
            for (Part part : chosen) {
                compare(part, entrants);
            }
            for (Entrant entrant : entrants) {
                entrant.sumUp(recorderFor(entrant.contender));
                entrant.retire();
            }
        } finally {
            entrants.forEach(Entrant::close);
            Files.writeString(folder.resolve("results.md"), results.table());
            Files.writeString(folder.resolve("results.svg"), Chart.svgOf(results));
        }
        System.out.print(results.table());
        System.err.printf(
                "The table and a chart are in %s. The machine's host withheld %s%% of a core meanwhile.%n",
                folder,
                Results.text(100.0 * stolenTime().minus(stolenBefore).toNanos() / (System.nanoTime() - startNanos)));
        return 0;
    }

    private void compareStarts() throws IOException {
        for (int round = 0; round < rounds; round++) {
            for (Contender contender :
                    contenders.stream().filter(Part.START::isFor).toList()) {
                try (Entrant entrant = new Entrant(contender, folder, Duration.ZERO)) {
                    entrant.start(recorderFor(contender));
                    entrant.retire();
                }
            }
        }
    }

    private void compare(Part part, List<Entrant> entrants) throws IOException {
        List<Entrant> order = new ArrayList<>(entrants);
        order.removeIf(entrant -> !part.isFor(entrant.contender));
        for (int round = 0; round < (part == Part.MOST ? 1 : rounds); round++) {
            for (Entrant entrant : order) {
                entrant.takeTurn(part, recorderFor(entrant.contender));
            }
            Collections.rotate(order, 1);
        }
    }

    private BiConsumer<Figure, Double> recorderFor(Contender contender) {
        return (figure, value) -> {
            results.add(contender, figure, value);
            System.err.printf("%s: %s: %s %s%n", contender.title, figure.title, Results.text(value), figure.unit.title);
        };
    }

    /** What other guests have taken from this virtual machine. Linux counts it in hundredths of a second. */
    private static Duration stolenTime() throws IOException {
        String[] times = Files.readAllLines(Path.of("/proc/stat")).get(0).split(" +");
        return Duration.ofMillis(10 * Long.parseLong(times[8]));
    }
}
