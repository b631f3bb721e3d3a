package io.keelson.cli;

import io.keelson.log.LogName;
import io.keelson.log.StoredLog;
import io.keelson.log.disk.FileDisk;
import io.keelson.model.CannotRunException;
import io.keelson.model.UserText;
import io.keelson.server.NodeFile;
import io.keelson.tools.CommandFailedException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that say which logs on this machine to read. */
final class LogChoice {
    @Parameters(paramLabel = "PATH", description = "A node's properties file, its data folder, or one log's folder.")
    private Path path = Path.of("");

    @Option(names = "--topic", paramLabel = "NAME", description = "Only the logs of this topic.")
    private @Nullable String topic;

    @Option(
            names = "--partition",
            paramLabel = "N",
            converter = Within.Partition.class,
            description = "Only the logs of this partition.")
    private @Nullable Integer partition;

    static Optional<LogName> nameOf(Path folder) {
        return LogName.parse(String.valueOf(folder.toAbsolutePath().normalize().getFileName()));
    }

    /** Empty only for a whole node that holds no log. */
    List<Path> folders() throws IOException {
        List<Path> chosen = all().stream()
                .filter(folder -> nameOf(folder).filter(this::isChosen).isPresent())
                .toList();
        if (chosen.isEmpty() && (topic != null || partition != null)) {
            throw new CommandFailedException(
                    "%s holds no log of that topic and partition. `keelson topic describe` shows which nodes do."
                            .formatted(UserText.quote(path.toString())));
        }
        return chosen;
    }

    private List<Path> all() throws IOException {
        if (!Files.exists(path)) {
            throw unusable("does not exist");
        }
        if (!Files.isDirectory(path)) {
            Path parent = path.toAbsolutePath().getParent();
            if (parent != null && nameOf(parent).isPresent()) {
                throw unusable("is one file of a log, and only the whole log says which of its files count");
            }
            return ofNode(path);
        }
        if (Files.exists(path.resolve("node.properties"))) {
            return ofNode(path.resolve("node.properties"));
        }
        return nameOf(path).isPresent() ? List.of(path) : inDataFolder(path);
    }

    private List<Path> ofNode(Path propertiesFile) throws IOException {
        try {
            return inDataFolder(NodeFile.read(propertiesFile).dataDir());
        } catch (CannotRunException unreadable) {
            if (propertiesFile.toString().endsWith(".properties")) {
                throw unreadable;
            }
            throw unusable("does not hold a node's settings");
        }
    }

    private List<Path> inDataFolder(Path folder) throws IOException {
        List<Path> logs = Files.isDirectory(folder) ? StoredLog.foldersIn(new FileDisk(), folder) : List.of();
        if (logs.isEmpty() && !Files.exists(folder.resolve("identity"))) {
            throw unusable("leads to no data of a node");
        }
        return logs;
    }

    private boolean isChosen(LogName name) {
        int index = partition == null ? name.partition().index() : partition;
        return name.isOf(topic == null ? name.topic() : topic, index);
    }

    private CommandFailedException unusable(String problem) {
        return new CommandFailedException(
                "%s %s. Give a node's properties file, its data.dir, or a folder in that named TOPIC-PARTITION-ID."
                        .formatted(UserText.quote(path.toString()), problem));
    }
}
