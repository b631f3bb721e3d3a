package io.keelson.benchmark;

import io.keelson.dev.DevLayout;
import io.keelson.dev.DevNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Keelson with its defaults, and the JVM options of {@code keelson dev}. */
final class KeelsonNodes extends Nodes {
    private static final Path LAUNCHER = Path.of(System.getProperty("keelson.launcher"));

    private final DevLayout layout;

    KeelsonNodes(Path folder) throws IOException {
        layout = DevLayout.onFreePorts(folder, IDS.size());
        Map<String, String> settings = new HashMap<>(PROMPT_CLEANER);
        // As with Kafka, the topics of one trial must not weigh on the next.
        settings.put("topic.delete.grace.ms", "0");
        layout.prepare(
                settings,
                Stream.of(System.getenv().getOrDefault("KEELSON_JAVA_OPTS", "").split(" "))
                        .filter(option -> !option.isEmpty())
                        .toList());
        // The first run of a build prepares its quick start, which is no part of a node's.
        ProcessBuilder first =
                new ProcessBuilder(LAUNCHER.toString(), "--version").redirectOutput(ProcessBuilder.Redirect.DISCARD);
        first.environment().put("KEELSON_NO_BUILD", "1");
        first.start().onExit().join();
    }

    @Override
    String kafkaBootstrap() {
        return layout.kafkaBootstrap();
    }

    @Override
    Optional<String> sdkBootstrap() {
        return Optional.of(layout.bootstrap());
    }

    @Override
    Process launch(int id) throws IOException {
        return layout.nodes().get(id - 1).launch(LAUNCHER);
    }

    @Override
    long shrinks() throws IOException {
        return countLines(layout.nodes().stream().map(DevNode::logFile).toList(), "asking to drop");
    }
}
