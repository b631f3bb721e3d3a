package io.keelson.cli;

import io.keelson.cli.lines.LineFormat;
import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.ConsumerRecords;
import io.keelson.client.TopicPartition;
import io.keelson.tools.Range;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Copies records to standard output: in large writes while they keep coming, and at once when they pause. For a
 * consumer that commits, each poll is written out before the next, and positions go back to any record that was not.
 */
final class Printer {
    private static final int BUFFER_BYTES = 256 << 10;
    private static final Duration IDLE_POLL = Duration.ofMillis(200);

    private final Consumer<byte[], byte[]> consumer;
    private final LineFormat format;
    private final Terminal terminal;
    private final long maxRecords;
    private final boolean commits;
    private final OutputStream out;
    private long printedRecords;
    private long printedBytes;

    Printer(Consumer<byte[], byte[]> consumer, LineFormat format, Terminal terminal, long maxRecords, boolean commits) {
        this.commits = commits;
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
                List<ConsumerRecord<byte[], byte[]>> unwritten =
                        records.stream().toList();
                try {
                    unwritten = write(records, range);
                } finally {
                    if (commits) {
                        putBack(unwritten);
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

    /** Returns the records that it left out. */
    private List<ConsumerRecord<byte[], byte[]>> write(ConsumerRecords<byte[], byte[]> records, Range range)
            throws IOException {
        List<ConsumerRecord<byte[], byte[]>> leftOut = new ArrayList<>();
        for (ConsumerRecord<byte[], byte[]> record : records) {
            if (printedRecords < maxRecords && range.admit(record)) {
                format.write(record, out);
                printedRecords++;
                printedBytes += record.value() == null ? 0 : record.value().length;
            } else {
                leftOut.add(record);
            }
        }
        if (commits) {
            out.flush();
        }
        return leftOut;
    }

    private void putBack(List<ConsumerRecord<byte[], byte[]>> records) {
        Map<TopicPartition, Long> firstOffsets = new HashMap<>();
        records.forEach(record -> firstOffsets.putIfAbsent(record.topicPartition(), record.offset()));
        firstOffsets.forEach(consumer::seek);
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
