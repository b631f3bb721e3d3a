package io.keelson.benchmark;

import ch.qos.logback.classic.Level;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Gives each contender a turn in every round, each time on a new cluster, and prints the medians. */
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
    private Set<Turn.Part> parts;

    @Option(names = "--contenders", split = ",", description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
    private List<Contender> contenders = List.of(Contender.values());

    @Option(names = "--dir", description = "For the nodes' files and the results. Default: ${DEFAULT-VALUE}.")
    private Path folder = Path.of("integration-tests/benchmark/target/compare");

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
        Results results = new Results();
        List<Contender> order = new ArrayList<>(contenders);
        Files.createDirectories(folder);
        for (int round = 1; round <= rounds; round++) {
            for (Contender contender : order) {
                takeTurn(round, contender, results);
            }
            Files.writeString(folder.resolve("results.md"), results.table());
            Files.writeString(folder.resolve("results.svg"), Chart.svgOf(results));
            Collections.rotate(order, 1);
        }
        System.out.print(results.table());
        System.err.println("The table and a chart are in " + folder + ".");
        return 0;
    }

    /** The nodes' files are kept only if it fails. */
    private void takeTurn(int round, Contender contender, Results results) throws IOException {
        Path files = Files.createTempDirectory(folder.toAbsolutePath(), "nodes-");
        try (Nodes nodes = contender.prepare(files);
                Topics topics = new Topics(nodes)) {
            BiConsumer<Figure, Double> figures = (figure, value) -> {
                results.add(contender, figure, value);
                System.err.printf(
                        "Round %d, %s: %s: %s %s%n",
                        round, contender.title, figure.title, Results.text(value), figure.unit.title);
            };
            new Turn(contender, nodes, topics, Duration.ofSeconds(seconds), figures)
                    .run(parts == null ? EnumSet.allOf(Turn.Part.class) : parts);
        }
        try (Stream<Path> all = Files.walk(files)) {
            all.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
        }
    }
}
