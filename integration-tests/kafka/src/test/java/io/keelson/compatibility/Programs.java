package io.keelson.compatibility;

import io.keelson.cluster.Run;
import io.keelson.cluster.Sandbox;
import java.io.IOException;
import java.io.Writer;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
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

    /** Below the ports of Keelson's clusters, and below those that the system gives to outgoing connections. */
    private static final AtomicInteger NEXT_PORT =
            new AtomicInteger(ThreadLocalRandom.current().nextInt(10_000, 16_000));

    private static final int MAX_PORT_ATTEMPTS = 100;

    private Programs() {}

    public static Run java(Sandbox sandbox, String mainClass, Object... arguments) {
        return sandbox.startProgram(
                Map.of("CLASSPATH", System.getProperty("java.class.path")),
                Stream.of(
                                List.of(Path.of(System.getProperty("java.home"), "bin", "java")),
                                QUICK_START,
                                List.of(mainClass),
                                List.of(arguments))
                        .flatMap(List::stream)
                        .toArray());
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
