package io.keelson.cli;

import io.keelson.cli.lines.LineFormat;
import io.keelson.client.Producer;
import io.keelson.client.Serializers;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Sets up a producer for an {@link Upload} of standard input. */
@Command(
        name = "produce",
        description = "Writes each line of standard input as a record. Exits with 0 only if all were acknowledged.")
final class ProduceCommand implements Runnable {
    private static final int BATCH_BYTES = 256 << 10;

    /** A person at a shell wants an answer sooner than a service does. */
    private static final Duration PATIENCE = Duration.ofSeconds(30);

    private final Terminal terminal;

    @Parameters(paramLabel = "TOPIC", description = "The topic to write to.")
    private String topic = "";

    @Mixin
    private FormatOptions format = new FormatOptions();

    @Option(
            names = "--set",
            paramLabel = "key=value",
            description = "A producer setting, such as compression.type=zstd.")
    private Map<String, String> settings = new LinkedHashMap<>();

    @Mixin
    private Connection connection = new Connection();

    ProduceCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public void run() {
        LineFormat lineFormat = format.lineFormat();
        Troubles troubles = new Troubles(terminal);
        try (Producer<byte[], byte[]> producer = connection
                .prepare(Producer.builder(connection.bootstrap(), Serializers.bytes(), Serializers.bytes()), terminal)
                .onTrouble(troubles)
                .batchSizeBytes(BATCH_BYTES)
                .deliveryTimeout(PATIENCE)
                .maxBlock(PATIENCE)
                .setAll(settings)
                .build()) {
            // A wrong name or address should show before anyone types, and when the input is empty.
            producer.partitionsFor(topic);
            new Upload(producer, topic, lineFormat, terminal, troubles).run();
        }
    }
}
