package io.keelson.cli.lines;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.client.ConsumerRecord;
import io.keelson.client.Header;
import io.keelson.client.ProducerRecord;
import io.keelson.client.TimestampType;
import io.keelson.client.TopicPartition;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Runs a format over bytes, as produce and consume do. */
final class Lines {
    private Lines() {}

    static List<ProducerRecord<byte[], byte[]>> read(LineFormat format, String input) throws Exception {
        return read(format, new ByteArrayInputStream(input.getBytes(UTF_8)));
    }

    static List<ProducerRecord<byte[], byte[]>> read(LineFormat format, InputStream input) throws Exception {
        List<ProducerRecord<byte[], byte[]>> records = new ArrayList<>();
        for (LineReader lines = new LineReader(input); lines.advance(); ) {
            Optional.ofNullable(format.read("orders", lines)).ifPresent(records::add);
        }
        return records;
    }

    static String write(LineFormat format, byte[] key, byte[] value, Header... headers) throws IOException {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        format.write(
                new ConsumerRecord<>(
                        new TopicPartition("orders", 2),
                        "id",
                        7,
                        0,
                        1234,
                        TimestampType.CREATE_TIME,
                        key,
                        value,
                        List.of(headers)),
                out);
        return out.toString(UTF_8);
    }

    static byte[] bytes(String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }

    static String text(byte[] bytes) {
        return bytes == null ? null : new String(bytes, UTF_8);
    }
}
