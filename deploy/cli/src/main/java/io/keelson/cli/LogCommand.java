package io.keelson.cli;

import io.keelson.broker.NodeConfig;
import io.keelson.log.Salvage;
import io.keelson.log.disk.FileDisk;
import io.keelson.model.UserText;
import io.keelson.server.NodeFile;
import java.io.IOException;
import java.nio.file.Path;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The subcommands that work on the files of a node that is stopped. */
@Command(name = "log", description = "Works on the files of a node that is stopped.")
final class LogCommand {
    private static final String NEXT_STEPS = """
            The salvaged log is ready. The original files will be kept, in folders whose names end in .original-N.
            Start the node, wait until `keelson cluster health` shows it up, and if %s has no leader, run:
              keelson topic elect %s --partition %d --unclean""";

    private final Terminal terminal;

    LogCommand(Terminal terminal) {
        this.terminal = terminal;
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
