package io.keelson.coordinator.group;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.protobuf.ByteString;
import io.keelson.coordinator.journal.Topics;
import io.keelson.model.PartitionId;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;

/**
 * Reads what Kafka's consumers tell each other through a classic group. The protocol never depends on it: it serves to
 * describe a group, and to keep the offsets that are in use. Every version starts alike, and the rest is ignored.
 */
final class ConsumerPayloads {
    private ConsumerPayloads() {}

    /** Empty if the bytes are no subscription. */
    static Optional<Set<String>> subscribedTopics(ByteString subscription) {
        return read(subscription, bytes -> {
            Set<String> topics = new TreeSet<>();
            for (int left = bytes.getInt(); left > 0; left--) {
                topics.add(string(bytes));
            }
            return topics;
        });
    }

    /** Those that exist, and none if the bytes are no assignment. */
    static Set<PartitionId> assignedPartitions(ByteString assignment, Topics topics) {
        return read(assignment, bytes -> {
                    Set<PartitionId> partitions = new TreeSet<>();
                    for (int topicsLeft = bytes.getInt(); topicsLeft > 0; topicsLeft--) {
                        Optional<Topics.Shape> topic = topics.named(string(bytes));
                        for (int left = bytes.getInt(); left > 0; left--) {
                            int index = bytes.getInt();
                            topic.map(shape -> new PartitionId(shape.id(), index))
                                    .filter(topics::has)
                                    .ifPresent(partitions::add);
                        }
                    }
                    return partitions;
                })
                .orElse(Set.of());
    }

    private static <T> Optional<T> read(ByteString payload, Function<ByteBuffer, T> afterVersion) {
        ByteBuffer bytes = payload.asReadOnlyByteBuffer();
        try {
            return bytes.getShort() < 0 ? Optional.empty() : Optional.of(afterVersion.apply(bytes));
        } catch (BufferUnderflowException cutOff) {
            return Optional.empty();
        }
    }

    private static String string(ByteBuffer bytes) {
        byte[] text = new byte[Short.toUnsignedInt(bytes.getShort())];
        bytes.get(text);
        return new String(text, UTF_8);
    }
}
