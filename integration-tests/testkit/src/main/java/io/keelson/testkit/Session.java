package io.keelson.testkit;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.net.URISyntaxException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A folder with the nodes' jars, and the {@link Supervisor} that runs from them. Not thread-safe. */
final class Session {
    private static final String JARS = "keelson-node";
    private static final String LOG = "supervisor.log";
    private static final long STOP_SECONDS = 30;

    private final Path folder;
    private final Process supervisor;
    private final Writer orders;
    private final BufferedReader answers;

    /** It stays readable when the supervisor has deleted the folder. */
    private final InputStream errors;

    private Session(Path folder, Process supervisor, InputStream errors) {
        this.errors = errors;
        this.folder = folder;
        this.supervisor = supervisor;
        this.orders = supervisor.outputWriter(UTF_8);
        this.answers = supervisor.inputReader(UTF_8);
    }

    static Session open() {
        try {
            Path folder = Files.createTempDirectory("keelson-testkit-").toRealPath();
            try {
                InputStream errors = Files.newInputStream(Files.createFile(folder.resolve(LOG)));
                return new Session(folder, startSupervisor(folder), errors);
            } catch (IOException failure) {
                delete(folder);
                throw failure;
            }
        } catch (IOException | URISyntaxException cause) {
            throw new IllegalStateException(
                    "Cannot set the cluster up: %s. Check that java.io.tmpdir is writable, and has 200 MB free."
                            .formatted(cause),
                    cause);
        }
    }

    String ask(Order order, List<String> arguments) {
        List<String> answer;
        try {
            orders.write(Order.lineOf(order.name(), arguments));
            orders.flush();
            answer = Order.wordsIn(Objects.requireNonNullElse(answers.readLine(), ""));
            if (answer.size() != 2) {
                throw new IOException(new String(errors.readAllBytes(), UTF_8));
            }
        } catch (IOException cause) {
            throw new IllegalStateException(
                    "The process that runs the cluster has ended. " + cause.getMessage(), cause);
        }
        if (!answer.get(0).equals(Order.DONE)) {
            throw new IllegalStateException(answer.get(1));
        }
        return answer.get(1);
    }

    /** The end of its input makes the supervisor kill the nodes and delete the folder. */
    void close() {
        try (errors) {
            orders.close();
        } catch (IOException gone) {
            // It has ended already.
        }
        supervisor
                .onExit()
                .completeOnTimeout(supervisor, STOP_SECONDS, TimeUnit.SECONDS)
                .join()
                .destroyForcibly();
        delete(folder);
    }

    static void delete(Path folder) {
        try (Stream<Path> files = Files.exists(folder) ? Files.walk(folder) : Stream.empty()) {
            files.sorted(Comparator.reverseOrder())
                    .forEach(file -> file.toFile().delete());
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    private static Process startSupervisor(Path folder) throws IOException, URISyntaxException {
        Path kit = Path.of(Session.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        Path jars = Files.createDirectory(folder.resolve(JARS));
        if (Files.isDirectory(kit)) {
            copyAll(kit.resolve(JARS), jars);
        } else {
            try (FileSystem inside = FileSystems.newFileSystem(kit)) {
                copyAll(inside.getPath(JARS), jars);
            }
        }
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        ProcessBuilder command = new ProcessBuilder(
                        java,
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=1",
                        "-Xmx128m",
                        "-XX:+DisplayVMOutputToStderr",
                        "-Xlog:disable",
                        // By name, since the class does not link without those jars.
                        "io.keelson.testkit.Supervisor",
                        folder.toString())
                .redirectError(folder.resolve(LOG).toFile());
        // A debugger's or an agent's options are meant for the tests' own JVM.
        command.environment().keySet().removeIf(name -> name.matches("_?JAVA_(TOOL_)?OPTIONS|JDK_JAVA_OPTIONS"));
        command.environment().put("CLASSPATH", kit + File.pathSeparator + jars.resolve("*"));
        command.environment().put("KEELSON_JAVA", java);
        return command.start();
    }

    private static void copyAll(Path source, Path target) throws IOException {
        try (Stream<Path> files = Files.list(source)) {
            for (Path file : files.toList()) {
                Files.copy(file, target.resolve(file.getFileName().toString()));
            }
        }
    }
}
