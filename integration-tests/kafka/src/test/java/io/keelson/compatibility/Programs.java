package io.keelson.compatibility;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.cluster.Run;
import io.keelson.cluster.Sandbox;
import java.io.File;
import java.io.IOException;
import java.io.Writer;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** Starts Kafka's programs, each in a JVM of its own, and gives them their files and ports. */
public final class Programs {
    private static final List<String> QUICK_START =
            List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "-Xms128m", "-Xmx512m");

    private static final List<String> CLASS_PATH =
            List.of(System.getProperty("java.class.path").split(File.pathSeparator));

    /** Below the ports of Keelson's clusters, and below those that the system gives to outgoing connections. */
    private static final AtomicInteger NEXT_PORT =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(10_000, 16_000));

    private static final int MAX_PORT_ATTEMPTS = 100;

    private Programs() {}

    /** Runs a class of Kafka 4.4, or of these tests. */
    public static Run java(Sandbox sandbox, String mainClass, Object... arguments) {
        return start(sandbox, CLASS_PATH.stream(), mainClass, arguments);
    }

    /** Runs a class of the release of Connect that the build has copied, with this class path's other libraries. */
    static Run connect(Sandbox sandbox, String mainClass, Object... arguments) {
        Path jars = Path.of("target", "connect").toAbsolutePath();
        assertThat(jars).as("Connect's jars, which the profile `long` copies").isNotEmptyDirectory();
        Stream<String> others = CLASS_PATH.stream().filter(entry -> !entry.contains("/org/apache/kafka/"));
        return start(sandbox, Stream.concat(Stream.of(jars + "/*"), others), mainClass, arguments);
    }

    private static Run start(Sandbox sandbox, Stream<String> classPath, String mainClass, Object... arguments) {
        List<Object> command = new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", "java")));
        command.addAll(QUICK_START);
        command.add(mainClass);
        command.addAll(List.of(arguments));
        return sandbox.startProgram(
                Map.of("CLASSPATH", classPath.collect(joining(File.pathSeparator))), command.toArray());
    }

    public static Path writeProperties(Path file, Map<String, ?> settings) throws IOException {
        Properties properties = new Properties();
        settings.forEach((name, value) -> properties.setProperty(name, value.toString()));
        try (Writer writer = Files.newBufferedWriter(file)) {
            properties.store(writer, null);
        }
        return file;
    }

    /** A loopback port that is free now, and that this JVM has not handed out before. */
    public static int freePort() throws IOException {
        for (int attempt = 1; ; attempt++) {
            try (ServerSocket probe = new ServerSocket()) {
                probe.bind(new InetSocketAddress(Brokers.HOST, NEXT_PORT.getAndIncrement()));
                return probe.getLocalPort();
            } catch (IOException taken) {
                if (attempt == MAX_PORT_ATTEMPTS) {
                    throw taken;
                }
            }
        }
    }
}
