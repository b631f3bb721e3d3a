package io.keelson.compatibility;

import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;
import org.apache.kafka.clients.consumer.RangeAssignor;

/** The ways in which Kafka's consumer can be in a group. */
enum GroupMode {
    EAGER("partition.assignment.strategy=" + RangeAssignor.class.getName(), "heartbeat.interval.ms=100"),
    COOPERATIVE(
            "partition.assignment.strategy=" + CooperativeStickyAssignor.class.getName(), "heartbeat.interval.ms=100"),
    /** KIP-848, in which the coordinator assigns. */
    CONSUMER("group.protocol=consumer");

    private final List<String> settings;

    GroupMode(String... settings) {
        this.settings = List.of(settings);
    }

    /** Those that the running release of kafka-clients has finished. */
    static List<GroupMode> available() {
        return System.getProperty("kafka.clients.release").startsWith("3.")
                ? List.of(EAGER, COOPERATIVE)
                : List.of(values());
    }

    Consumer<String, String> consumer(Clients clients, String group, String... more) {
        return clients.consumer(Stream.of(settings, List.of("group.id=" + group), List.of(more))
                .flatMap(List::stream)
                .toArray(String[]::new));
    }
}
