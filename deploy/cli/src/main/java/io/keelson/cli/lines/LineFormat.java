package io.keelson.cli.lines;

import io.keelson.client.ConsumerRecord;
import io.keelson.client.ProducerRecord;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** How a record looks as one line. */
public interface LineFormat {
    /** The record on the reader's current line, or null if the format ignores such a line. */
    @Nullable
    ProducerRecord<byte[], byte[]> read(String topic, LineReader line) throws BadLineException;

    /** Writes the record and a newline, and does not flush. */
    void write(ConsumerRecord<byte[], byte[]> record, OutputStream out) throws IOException;
}
