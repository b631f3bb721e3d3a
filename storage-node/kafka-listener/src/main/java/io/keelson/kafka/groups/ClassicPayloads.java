package io.keelson.kafka.groups;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.proto.v1.TopicPartitions;
import java.io.ByteArrayOutputStream;
import java.util.List;

/** Writes what a classic consumer would have said, in version 0, for a member that the coordinator assigns to. */
final class ClassicPayloads {
    private static final int NO_USER_DATA = -1;

    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();

    private ClassicPayloads(int topics) {
        putShort(0);
        putInt(topics);
    }

    static byte[] subscription(List<String> topics) {
        ClassicPayloads payload = new ClassicPayloads(topics.size());
        topics.forEach(payload::putName);
        return payload.finish();
    }

    static byte[] assignment(List<TopicPartitions> owned) {
        List<TopicPartitions> topics =
                owned.stream().filter(topic -> !topic.getTopic().isEmpty()).toList();
        ClassicPayloads payload = new ClassicPayloads(topics.size());
        for (TopicPartitions topic : topics) {
            payload.putName(topic.getTopic());
            payload.putInt(topic.getPartitionsCount());
            topic.getPartitionsList().forEach(payload::putInt);
        }
        return payload.finish();
    }

    private void putName(String topic) {
        byte[] name = topic.getBytes(UTF_8);
        putShort(name.length);
        bytes.writeBytes(name);
    }

    private void putInt(int value) {
        putShort(value >> Short.SIZE);
        putShort(value);
    }

    private void putShort(int value) {
        bytes.write(value >> Byte.SIZE);
        bytes.write(value);
    }

    private byte[] finish() {
        putInt(NO_USER_DATA);
        return bytes.toByteArray();
    }
}
