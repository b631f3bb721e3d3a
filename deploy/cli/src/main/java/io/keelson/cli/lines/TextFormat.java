package io.keelson.cli.lines;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.client.ConsumerRecord;
import io.keelson.client.ProducerRecord;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A line is a value's bytes. With a separator, what comes before its first occurrence is the key, and a line without it
 * has no key.
 */
public final class TextFormat implements LineFormat {
    private final byte @Nullable [] keySeparator;

    public TextFormat(@Nullable String keySeparator) {
        this.keySeparator = keySeparator == null ? null : keySeparator.getBytes(UTF_8);
    }

    @Override
    public ProducerRecord<byte[], byte[]> read(String topic, LineReader line) {
        byte[] bytes = line.bytes();
        if (keySeparator != null) {
            int length = keySeparator.length;
            for (int at = line.start(); at + length <= line.end(); at++) {
                if (bytes[at] == keySeparator[0] && Arrays.equals(bytes, at, at + length, keySeparator, 0, length)) {
                    return ProducerRecord.of(
                            topic,
                            Arrays.copyOfRange(bytes, line.start(), at),
                            Arrays.copyOfRange(bytes, at + length, line.end()));
                }
            }
        }
        return ProducerRecord.of(topic, Arrays.copyOfRange(bytes, line.start(), line.end()));
    }

    @Override
    public void write(ConsumerRecord<byte[], byte[]> record, OutputStream out) throws IOException {
        if (keySeparator != null && record.key() != null) {
            out.write(record.key());
            out.write(keySeparator);
        }
        if (record.value() != null) {
            out.write(record.value());
        }
        out.write('\n');
    }
}
