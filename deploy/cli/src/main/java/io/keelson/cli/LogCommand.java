package io.keelson.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.broker.NodeConfig;
import io.keelson.log.LogName;
import io.keelson.log.Salvage;
import io.keelson.log.StoredLog;
import io.keelson.log.disk.DamageException;
import io.keelson.log.disk.Disk;
import io.keelson.log.disk.FileDisk;
import io.keelson.log.redo.RedoneDisk;
import io.keelson.model.UserText;
import io.keelson.server.NodeFile;
import io.keelson.tools.Amounts;
import io.keelson.tools.CommandFailedException;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.Path;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The subcommands that work on the files of a node that is stopped. */
@Command(name = "log", description = "Works on the files of a node that is stopped.")
final class LogCommand {
    private static final String NEXT_STEPS = """
            The salvaged log is ready. The original files will be kept, in folders whose names end in .original-N.
            Start the node, wait until `keelson cluster health` shows it up, and if %s has no leader, run:
              keelson topic elect %s --partition %d --unclean""";
    private static final String AFTER_DAMAGE = "If the node is running, a clean-up may only have moved a file: stop it"
            + " and look again. A node that meets damage copies the log afresh from another replica. If none is"
            + " intact, see `keelson log salvage --help`.";

    private final Terminal terminal;

    LogCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Command(description = "Prints the segments and batches of logs. It changes nothing.")
    void dump(
            @Mixin LogChoice logs,
            @Option(names = "--records", description = "Prints each record too.") boolean showsRecords,
            @Option(
                            names = "--offset",
                            paramLabel = "N",
                            converter = Within.Count.class,
                            description = "Starts at this offset.")
                    long fromOffset)
            throws IOException {
        Logging.forClient();
        List<Path> folders = logs.folders();
        if (folders.isEmpty()) {
            terminal.say("The node holds no logs.");
        }
        Writer out = new BufferedWriter(new OutputStreamWriter(terminal.out(), UTF_8));
        Disk disk = diskOf(folders);
        for (Path folder : folders) {
            try (StoredLog log = StoredLog.open(disk, folder)) {
                new LogDump(out, fromOffset, showsRecords).write(log);
            } catch (DamageException damage) {
                out.flush();
                throw new CommandFailedException(damage.getMessage() + ". " + AFTER_DAMAGE);
            }
            out.flush();
        }
    }

    @Command(description = "Checks every batch of logs, and exits with 1 if any is damaged. It changes nothing.")
    void verify(@Mixin LogChoice logs) throws IOException {
        Logging.forClient();
        List<Path> folders = logs.folders();
        Disk disk = diskOf(folders);
        int failedCount = 0;
        for (Path folder : folders) {
            LogName name = LogChoice.nameOf(folder).orElseThrow();
            try {
                terminal.print(name + ": intact, " + readThrough(disk, folder));
            } catch (DamageException damage) {
                terminal.print(name + ": DAMAGED: " + damage.getMessage());
                failedCount++;
            } catch (IOException unreadable) {
                terminal.print(name + ": UNREADABLE: " + UserText.escape(unreadable.toString()));
                failedCount++;
            }
        }
        if (failedCount > 0) {
            throw new CommandFailedException(
                    "%d of %s failed. %s".formatted(failedCount, Amounts.count(folders.size(), "log"), AFTER_DAMAGE));
        }
        terminal.say("Verified " + Amounts.count(folders.size(), "log") + ", and found no damage.");
    }

    /** The logs are all of one node. */
    private static Disk diskOf(List<Path> folders) throws IOException {
        return folders.isEmpty()
                ? new FileDisk()
                : new RedoneDisk(new FileDisk(), folders.get(0).resolve(".."));
    }

    private static String readThrough(Disk disk, Path folder) throws IOException {
        try (StoredLog log = StoredLog.open(disk, folder)) {
            List<StoredLog.Part> segments = log.segments();
            for (int i = 0; i < segments.size(); i++) {
                log.forEachBatch(i, batch -> {});
            }
            return "from offset %d to its end at %d, %s in %s"
                    .formatted(
                            log.startOffset(),
                            log.endOffset(),
                            Amounts.size(segments.stream()
                                    .mapToLong(StoredLog.Part::sizeBytes)
                                    .sum()),
                            Amounts.count(segments.size(), "segment"));
        }
    }

    @Command(description = "Rebuilds a damaged log from what is readable, for when no replica is intact.")
    void salvage(
            @Parameters(paramLabel = "NODE.properties", description = "The settings of the node.") Path propertiesFile,
            @Option(names = "--topic", paramLabel = "NAME", required = true, description = "The topic.") String topic,
            @Option(
                            names = "--partition",
                            paramLabel = "N",
                            required = true,
                            converter = Within.Partition.class,
                            description = "The partition.")
                    int partition,
            @Option(names = "--dry-run", description = "Prints what would be lost, and changes nothing.")
                    boolean isDryRun)
            throws IOException {
        Logging.forClient();
        NodeConfig node = NodeFile.read(propertiesFile);
        Salvage.Outcome outcome;
        try (Salvage salvage = new Salvage(new FileDisk(), node.dataDir(), node.nodeId())) {
            outcome = isDryRun
                    ? salvage.examine(topic, partition)
                    : salvage.rebuild(topic, partition, System.currentTimeMillis());
        }
        String name = topic + "-" + partition;
        if (!outcome.isDamaged()) {
            terminal.say("The log of %s on node %d is intact, with %d records. Nothing was changed."
                    .formatted(name, node.nodeId(), outcome.recordCount()));
            return;
        }
        terminal.say("Read " + UserText.escape(outcome.folder().toString()));
        long lostCount = 0;
        for (Salvage.Range range : outcome.lost()) {
            terminal.print("Lost: offsets %d to %d".formatted(range.offset(), range.endOffset() - 1));
            lostCount += range.endOffset() - range.offset();
        }
        terminal.say("%s on node %d: %d records are readable, and %d are lost."
                .formatted(name, node.nodeId(), outcome.recordCount(), lostCount));
        terminal.say(
                isDryRun
                        ? "Nothing was changed. Leave out --dry-run to salvage the log."
                        : NEXT_STEPS.formatted(name, topic, partition));
    }
}
