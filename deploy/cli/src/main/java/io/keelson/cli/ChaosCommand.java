package io.keelson.cli;

import static java.util.Objects.requireNonNull;

import io.keelson.chaos.ChaosPlan;
import io.keelson.chaos.ChaosRun;
import io.keelson.chaos.FaultKind;
import io.keelson.chaos.Verdict;
import io.keelson.chaos.report.HtmlReport;
import io.keelson.model.UserText;
import io.keelson.settings.SettingType;
import io.keelson.tools.CommandFailedException;
import java.io.IOException;
import java.nio.channels.ClosedByInterruptException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** Tests the durability promise on a local cluster, and keeps the cluster's files only if they show something. */
@Command(
        name = "chaos",
        description = "Runs a cluster on this machine under load, harms it, and checks that no write is lost.")
final class ChaosCommand implements Callable<Integer> {
    private static final int DEFAULT_SECONDS = 60;

    private final Terminal terminal;

    @Spec
    private @Nullable CommandSpec spec;

    @Option(
            names = "--duration",
            paramLabel = "SECONDS",
            converter = Seconds.class,
            description = "How long to inject faults. Default: 60.")
    private int durationSeconds;

    @Option(
            names = "--rounds",
            paramLabel = "N",
            converter = Rounds.class,
            description = "Injects each fault N times, instead of running for a duration.")
    private int rounds;

    @Option(
            names = "--seed",
            paramLabel = "N",
            converter = Within.Count.class,
            description = "Chooses the faults. Default: a random one.")
    private long seed = new SplittableRandom().nextInt(1_000_000);

    @Option(
            names = "--faults",
            paramLabel = "FAULT",
            split = ",",
            converter = FaultName.class,
            description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
    private @Nullable List<FaultKind> faults;

    @Option(names = "--nodes", paramLabel = "N", converter = Nodes.class, description = "From 3 to 7. Default: 3.")
    private int nodeCount = ChaosPlan.MIN_NODES;

    @Option(
            names = "--report",
            paramLabel = "FILE",
            description = "Where to write the report. Default: keelson-chaos.html.")
    private Path reportFile = Path.of("keelson-chaos.html");

    @Option(
            names = "--dir",
            paramLabel = "DIR",
            description = "A new or empty folder for the nodes. Default: a temporary one.")
    private @Nullable Path givenFolder;

    @Option(names = "--secure", description = "With TLS on every listener, logins and ACLs.")
    private boolean isSecure;

    ChaosCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() throws IOException {
        ChaosPlan plan = plan();
        requireWritableReport();
        boolean isFolderNew = givenFolder == null || !Files.exists(givenFolder);
        String launcher = System.getProperty("keelson.launcher");
        if (launcher == null) {
            throw new CommandFailedException(
                    "chaos starts its nodes through the keelson script, so run it that way too.");
        }
        Path folder = emptyFolder();
        Logging.forClient();
        terminal.say("Running `%s` in %s.".formatted(plan.command(), UserText.quote(folder.toString())));

        Interruption interruption = new Interruption();
        boolean isFolderWanted = true;
        try {
            Verdict verdict = ChaosRun.run(plan, folder, Path.of(launcher), terminal::say);
            print(verdict);
            Files.writeString(reportFile, HtmlReport.of(verdict));
            terminal.say("The report is in " + UserText.quote(reportFile.toString()) + ".");
            isFolderWanted = !verdict.findings().isClean();
            return isFolderWanted ? ExitCode.SOFTWARE : ExitCode.OK;
        } catch (InterruptedException | ClosedByInterruptException interrupted) {
            terminal.say("Interrupted, so there is no verdict. The nodes are stopped.");
            isFolderWanted = false;
            return ExitCode.SOFTWARE;
        } finally {
            try {
                if (isFolderWanted) {
                    terminal.say("The nodes' logs and data are kept in %s. To repeat the run: %s"
                            .formatted(UserText.quote(folder.toString()), plan.command()));
                } else {
                    ChaosRun.cleanUp(plan, folder);
                    if (isFolderNew) {
                        Files.delete(folder);
                    }
                }
            } finally {
                interruption.close();
            }
        }
    }

    private ChaosPlan plan() {
        if (durationSeconds > 0 && rounds > 0) {
            throw wrongUsage("Give --duration or --rounds, and not both.");
        }
        if (faults != null && faults.isEmpty()) {
            throw wrongUsage("--faults names no fault. Name at least one, or leave it out for all.");
        }
        int seconds = durationSeconds == 0 && rounds == 0 ? DEFAULT_SECONDS : durationSeconds;
        return new ChaosPlan(
                seed, faults == null ? List.of(FaultKind.values()) : faults, nodeCount, seconds, rounds, isSecure);
    }

    private ParameterException wrongUsage(String message) {
        return new ParameterException(requireNonNull(spec).commandLine(), message);
    }

    /** Checked first, since a long run would otherwise end with nowhere to put its report. */
    private void requireWritableReport() {
        Path parent = reportFile.toAbsolutePath().resolveSibling("");
        if (Files.isDirectory(reportFile)
                || !Files.isDirectory(parent)
                || !Files.isWritable(Files.exists(reportFile) ? reportFile : parent)) {
            throw new CommandFailedException(
                    ("Cannot write the report to %s. Give --report a file in a folder that exists and that you"
                                    + " may write to.")
                            .formatted(UserText.quote(reportFile.toString())));
        }
    }

    private Path emptyFolder() throws IOException {
        if (givenFolder == null) {
            return Files.createTempDirectory("keelson-chaos-");
        }
        String[] contents = Files.exists(givenFolder) ? givenFolder.toFile().list() : new String[0];
        if (contents == null || contents.length > 0) {
            throw new CommandFailedException(
                    ("%s is not an empty folder, and chaos damages and deletes what is in its folder. Give"
                                    + " --dir a new or empty one.")
                            .formatted(UserText.quote(givenFolder.toString())));
        }
        return Files.createDirectories(givenFolder.toAbsolutePath());
    }

    private void print(Verdict verdict) {
        Table table = new Table("FAULT", "TIMES", "MEDIAN STALL", "LONGEST STALL");
        for (Verdict.Tally tally : verdict.tallies()) {
            table.add(
                    tally.kind(),
                    tally.count(),
                    Verdict.stallText(tally.medianStallMillis()),
                    Verdict.stallText(tally.longestStallMillis()));
        }
        terminal.print("\n" + table + "\n\n" + verdict.counts() + "\n" + verdict.headline());
        verdict.findings().examples().forEach(anomaly -> terminal.print("  " + UserText.escape(anomaly.toString())));
    }

    static final class Seconds extends Within<Integer> {
        Seconds() {
            super(SettingType.ints(1, ChaosPlan.MAX_SECONDS));
        }
    }

    static final class Rounds extends Within<Integer> {
        Rounds() {
            super(SettingType.ints(1, ChaosPlan.MAX_ROUNDS));
        }
    }

    static final class Nodes extends Within<Integer> {
        Nodes() {
            super(SettingType.ints(ChaosPlan.MIN_NODES, ChaosPlan.MAX_NODES));
        }
    }

    static final class FaultName extends Within<FaultKind> {
        FaultName() {
            super(SettingType.oneOf(List.of(FaultKind.values())));
        }
    }
}
