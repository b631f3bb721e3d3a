package io.keelson.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.dev.DevLayout;
import io.keelson.dev.DevNode;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import kafka.tools.StorageTool;

/** Apache Kafka with its defaults, and the JVM options of its own start script. */
final class KafkaNodes extends Nodes {
    private static final List<String> JVM_OPTIONS = List.of(
            "-Xms1G",
            "-Xmx1G",
            "-XX:+UseG1GC",
            "-XX:MaxGCPauseMillis=20",
            "-XX:InitiatingHeapOccupancyPercent=35",
            "-XX:+ExplicitGCInvokesConcurrent",
            "-XX:MaxInlineLevel=15");

    /** The level that Kafka ships with. */
    private static final String LOGGING = """
        <configuration>
          <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
            <encoder><pattern>%d %level %msg \\(%logger\\)%n</pattern></encoder>
          </appender>
          <root level="INFO"><appender-ref ref="out"/></root>
        </configuration>
        """;

    private final Path folder;

    /** Only for its free ports. */
    private final DevLayout ports;

    KafkaNodes(Path folder, Map<String, String> extraSettings) throws IOException {
        this.folder = folder;
        ports = DevLayout.onFreePorts(folder, IDS.size());
        Files.writeString(folder.resolve("logback.xml"), LOGGING);
        for (DevNode node : ports.nodes()) {
            Map<String, Object> settings = new TreeMap<>(PROMPT_CLEANER);
            settings.putAll(extraSettings);
            settings.put("node.id", node.id());
            settings.put("process.roles", "broker,controller");
            settings.put("log.dirs", folder.resolve("data-" + node.id()));
            settings.put("listeners", "PLAINTEXT://" + node.kafkaAddress() + ",CONTROLLER://" + node.peerAddress());
            settings.put("controller.listener.names", "CONTROLLER");
            settings.put(
                    "controller.quorum.voters",
                    ports.nodes().stream()
                            .map(voter -> voter.id() + "@" + voter.peerAddress())
                            .collect(Collectors.joining(",")));
            // Or else the topics of earlier measurements would fill the disk, and be written out during later ones.
            settings.put("log.segment.delete.delay.ms", 0);
            Path file = Files.write(
                    propertiesOf(node.id()),
                    settings.entrySet().stream().map(Object::toString).toList());
            String[] format = {"format", "--cluster-id", "S2VlbHNvbidzIHBlZXIuLg", "--config", file.toString()};
            assertThat(StorageTool.execute(format, new PrintStream(OutputStream.nullOutputStream())))
                    .isZero();
        }
    }

    @Override
    String kafkaBootstrap() {
        return ports.kafkaBootstrap();
    }

    @Override
    Optional<String> sdkBootstrap() {
        return Optional.empty();
    }

    @Override
    Process launch(int id) throws IOException {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(JVM_OPTIONS);
        command.addAll(List.of("kafka.Kafka", propertiesOf(id).toString()));
        ProcessBuilder builder = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(logOf(id).toFile()));
        // Keelson's own jars would set Kafka's logging up as that of a command, which says almost nothing.
        Stream<String> libraries = Stream.of(
                        System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !entry.contains("/target/"));
        builder.environment()
                .put(
                        "CLASSPATH",
                        Stream.concat(Stream.of(folder.toString()), libraries)
                                .collect(Collectors.joining(File.pathSeparator)));
        return builder.start();
    }

    @Override
    long shrinks() throws IOException {
        return countLines(IDS.stream().map(this::logOf).toList(), "Shrinking ISR");
    }

    private Path propertiesOf(int id) {
        return folder.resolve(id + ".properties");
    }

    private Path logOf(int id) {
        return folder.resolve(id + ".log");
    }
}
