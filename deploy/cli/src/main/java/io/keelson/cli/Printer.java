package io.keelson.cli;

import io.keelson.cli.lines.LineFormat;
import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.ConsumerRecords;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;

/** Copies records to standard output: in large writes while they keep coming, and at once when they pause. */
final class Printer {
    private static final int BUFFER_BYTES = 256 << 10;
    private static final Duration IDLE_POLL = Duration.ofMillis(200);

    /** The records to print. */
    interface Range {
        /** Is told of each record that is read, in order. */
        boolean admit(ConsumerRecord<?, ?> record);

        /** Follows the records of each poll. The flag says that it waited a while and found no record. */
        void afterPoll(boolean isIdle);

        boolean isExhausted();
    }

    private final Consumer<byte[], byte[]> consumer;
    private final LineFormat format;
    private final Terminal terminal;
    private final long maxRecords;
    private final OutputStream out;
    private long printedRecords;
    private long printedBytes;

    Printer(Consumer<byte[], byte[]> consumer, LineFormat format, Terminal terminal, long maxRecords) {
        this.consumer = consumer;
        this.format = format;
        this.terminal = terminal;
        this.maxRecords = maxRecords;
        this.out = new BufferedOutputStream(terminal.out(), BUFFER_BYTES);
    }

    void print(Range range) throws IOException {
        Progress progress = new Progress(terminal, "out");
        try {
            while (printedRecords < maxRecords && !range.isExhausted()) {
                ConsumerRecords<byte[], byte[]> records = poll();
                for (ConsumerRecord<byte[], byte[]> record : records) {
                    if (printedRecords < maxRecords && range.admit(record)) {
                        format.write(record, out);
                        printedRecords++;
                        printedBytes += record.value() == null ? 0 : record.value().length;
                    }
                }
                range.afterPoll(records.isEmpty());
                progress.update(printedRecords, printedBytes);
            }
        } finally {
            terminal.clearStatus();
            out.flush();
        }
    }

    private ConsumerRecords<byte[], byte[]> poll() throws IOException {
        ConsumerRecords<byte[], byte[]> records = consumer.poll(Duration.ZERO);
        if (records.isEmpty()) {
            out.flush();
            records = consumer.poll(IDLE_POLL);
        }
        return records;
    }
}
