package io.keelson.benchmark;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;

/** What is measured. */
enum Contender {
    KEELSON("Keelson"),
    KAFKA("Kafka"),
    KAFKA_SYNCED("Kafka, synced");

    final String title;

    Contender(String title) {
        this.title = title;
    }

    Nodes prepare(Path folder) throws IOException {
        return switch (this) {
            case KEELSON -> new KeelsonNodes(folder);
            case KAFKA -> new KafkaNodes(folder, Map.of());
            case KAFKA_SYNCED -> new KafkaNodes(folder, Map.of("log.flush.interval.messages", "1"));
        };
    }
}
