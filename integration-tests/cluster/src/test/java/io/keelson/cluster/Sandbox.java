package io.keelson.cluster;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.TestWatcher;

/**
 * The folder and the processes of one test class; register it in a static field. It runs the real launcher on the
 * packaged build. When a test fails it shows what the processes said and keeps their files. It always ends them.
 */
public final class Sandbox implements BeforeAllCallback, AfterAllCallback, TestWatcher {
    public static final Path CHECKOUT = Path.of(System.getProperty("keelson.checkout"));
    public static final Duration PATIENCE = Duration.ofSeconds(60);

    private static final int SHOWN_LINES = 40;

    private final List<Run> runs = new ArrayList<>();
    private final Thread reaper = new Thread(this::killAll);
    private Path folder;
    private boolean hasFailed;

    public static ConditionFactory await(String what) {
        return Awaitility.await(what)
                .atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .pollInSameThread();
    }

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        new Packaged().beforeAll(context);
        // Under target/ there is a real disk, as there may not be under the system's temporary folder.
        folder = Files.createTempDirectory(Path.of("target").toRealPath(), context.getDisplayName() + " ");
        Runtime.getRuntime().addShutdownHook(reaper);
    }

    public Path newFolder(String name) throws IOException {
        return Files.createTempDirectory(folder, name + "-");
    }

    /** Starts {@code ./keelson} with these arguments. Its standard input stays open. */
    Run start(Map<String, String> environment, Object... arguments) {
        return startProgram(
                environment,
                Stream.concat(Stream.of(CHECKOUT.resolve("keelson")), Stream.of(arguments))
                        .toArray());
    }

    Run start(Object... arguments) {
        return start(Map.of(), arguments);
    }

    public synchronized Run startProgram(Map<String, String> environment, Object... command) {
        ProcessBuilder builder =
                new ProcessBuilder(Stream.of(command).map(String::valueOf).toList()).directory(folder.toFile());
        builder.environment()
                .keySet()
                .removeIf(name -> name.matches("KEELSON_.*|_?JAVA_(TOOL_)?OPTIONS|JDK_JAVA_OPTIONS"));
        builder.environment().put("KEELSON_NO_BUILD", "1");
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        builder.environment().putAll(environment);
        Run run = Run.start(builder, folder.resolve(runs.size() + ".out"), folder.resolve(runs.size() + ".err"));
        runs.add(run);
        return run;
    }

    @Override
    public void testFailed(ExtensionContext context, Throwable cause) {
        hasFailed = true;
        System.out.println("The files of " + context.getDisplayName() + " are in " + folder);
        runs.forEach(run -> show(run.toString(), run.out() + run.err()));
        files().stream().filter(file -> file.endsWith("node.log")).forEach(log -> show(log.toString(), Run.read(log)));
    }

    @Override
    public void afterAll(ExtensionContext context) {
        if (folder == null) {
            return;
        }
        context.getExecutionException().ifPresent(cause -> testFailed(context, cause));
        killAll();
        Runtime.getRuntime().removeShutdownHook(reaper);
        if (!hasFailed) {
            files().stream().map(Path::toFile).forEach(File::delete);
        }
    }

    private synchronized void killAll() {
        runs.forEach(Run::kill);
    }

    /** Each comes before the folder that holds it. */
    private List<Path> files() {
        return under(folder).sorted(Comparator.reverseOrder()).toList();
    }

    /** The path and all below it. Files.walk would fail on a file that a running node renames meanwhile. */
    static Stream<Path> under(Path path) {
        String[] names = Files.isSymbolicLink(path) ? null : path.toFile().list();
        return Stream.concat(
                Stream.of(path),
                Stream.ofNullable(names).flatMap(Stream::of).map(path::resolve).flatMap(Sandbox::under));
    }

    private static void show(String title, String text) {
        List<String> lines = text.lines().toList();
        System.out.println("---- " + title);
        lines.stream().skip(Math.max(0, lines.size() - SHOWN_LINES)).forEach(System.out::println);
    }
}
