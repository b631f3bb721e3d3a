package io.keelson.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import io.keelson.dev.DevLayout;
import io.keelson.server.Server;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * What the launcher runs once for each build, to make later starts quick. It unpacks RocksDB's native library, which
 * every node would otherwise do for itself. Then it uses a throwaway cluster on loopback, so that the JVM can archive
 * the classes that nodes and commands load.
 */
public final class Rehearsal {
    private static final int NODES = 3;
    private static final long TIMEOUT_SECONDS = 30;
    private static final List<String> COMMANDS = List.of(
            "cluster health --wait",
            "topic create rehearsal",
            "produce rehearsal",
            "produce rehearsal --format json",
            "consume rehearsal --from-beginning --until-end",
            "consume rehearsal --from-beginning --max 1 --format json",
            "topic describe rehearsal --json");

    private Rehearsal() {}

    /** Takes the folder of the build. */
    public static void main(String[] arguments) throws IOException {
        CompletableFuture.delayedExecutor(TIMEOUT_SECONDS, TimeUnit.SECONDS)
                .execute(() -> Runtime.getRuntime().halt(1));
        Path dist = Path.of(arguments[0]);
        unpackRocksDb(dist.resolve("native"));
        Path scratch = Files.createTempDirectory(dist, "rehearsal");
        DevLayout layout = DevLayout.onFreePorts(scratch, NODES);
        layout.prepare(Map.of(), List.of());
        Logging.forNode();
        List<Server> servers = layout.nodes().stream()
                .map(node -> Server.start(node.propertiesFile()))
                .toList();
        for (String command : COMMANDS) {
            Terminal terminal =
                    new Terminal(new ByteArrayInputStream("{\"value\":\"v\"}".getBytes(UTF_8)), System.out, System.err);
            Keelson.run(terminal, (command + " --bootstrap " + layout.bootstrap()).split(" ", -1));
        }
        servers.forEach(Server::stop);
        try (Stream<Path> files = Files.walk(scratch)) {
            files.sorted(Comparator.reverseOrder())
                    .forEach(file -> file.toFile().delete());
        }
        System.exit(0);
    }

    private static void unpackRocksDb(Path folder) throws IOException {
        String name = org.rocksdb.util.Environment.getJniLibraryFileName("rocksdb");
        Path partial = Files.createDirectories(folder).resolve(name + ".partial");
        try (InputStream library = requireNonNull(Rehearsal.class.getResourceAsStream("/" + name), name)) {
            Files.copy(library, partial, StandardCopyOption.REPLACE_EXISTING);
        }
        Files.move(partial, folder.resolve(name), StandardCopyOption.ATOMIC_MOVE);
    }
}
