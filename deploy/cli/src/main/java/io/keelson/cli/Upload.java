package io.keelson.cli;

import io.keelson.cli.lines.BadLineException;
import io.keelson.cli.lines.LineFormat;
import io.keelson.cli.lines.LineReader;
import io.keelson.client.NotWrittenException;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Receipt;
import io.keelson.client.SendCallback;
import io.keelson.client.WriteException;
import io.keelson.tools.CommandFailedException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Sends the lines of standard input until they end or one fails, and accounts for every record sent. The input has a
 * thread of its own, so that a failure ends the command even while a read blocks.
 */
final class Upload implements SendCallback {
    private static final Duration WAIT_AFTER_FAILURE = Duration.ofSeconds(2);
    private static final long PROGRESS_INTERVAL_MILLIS = 250;

    private final Producer<byte[], byte[]> producer;
    private final String topic;
    private final LineFormat format;
    private final Terminal terminal;
    private final Troubles troubles;
    private final LineReader lines;
    private final Thread reader = new Thread(this::sendAll, "input");
    private final CountDownLatch ended = new CountDownLatch(1);

    private final AtomicReference<@Nullable String> firstProblem = new AtomicReference<>();
    private final AtomicLong lastSentLine = new AtomicLong();
    private final AtomicLong sentBytes = new AtomicLong();
    private final AtomicLong acknowledged = new AtomicLong();
    private final AtomicLong notWritten = new AtomicLong();
    private final AtomicLong unknown = new AtomicLong();

    Upload(Producer<byte[], byte[]> producer, String topic, LineFormat format, Terminal terminal, Troubles troubles) {
        this.producer = producer;
        this.topic = topic;
        this.format = format;
        this.terminal = terminal;
        this.troubles = troubles;
        this.lines = new LineReader(terminal.in());
    }

    /** Returns only if every record was acknowledged. Closes the producer. */
    void run() {
        reader.setDaemon(true);
        reader.setUncaughtExceptionHandler((thread, bug) -> {
            firstProblem.compareAndSet(null, "Line " + lines.number() + " could not be sent: " + bug + ".");
            ended.countDown();
        });
        reader.start();
        awaitEnd();
        String problem = firstProblem.get();
        if (problem != null) {
            producer.close(WAIT_AFTER_FAILURE);
            throw new CommandFailedException(problem + "\n" + tally());
        }
        // With acks=0 the last records may still be on their way.
        producer.close();
        if (troubles.hasHeardOfLoss()) {
            throw new CommandFailedException(
                    "Every line was sent, but some may not be in the topic, as the warning above says.");
        }
        if (Terminal.isInteractive("err")) {
            terminal.say(tally());
        }
    }

    @Override
    public void onOutcome(@Nullable Receipt receipt, @Nullable WriteException failure) {
        if (failure == null) {
            acknowledged.incrementAndGet();
            return;
        }
        (failure instanceof NotWrittenException ? notWritten : unknown).incrementAndGet();
        if (Thread.currentThread() == reader) {
            // Refused on the spot. The lines before it may still succeed, and the reader waits for them.
            firstProblem.compareAndSet(null, "Line " + lines.number() + " was not written. " + failure.getMessage());
        } else {
            firstProblem.compareAndSet(null, failure.getMessage());
            ended.countDown();
        }
    }

    private void sendAll() {
        try {
            while (firstProblem.get() == null && lines.advance()) {
                ProducerRecord<byte[], byte[]> record = format.read(topic, lines);
                if (record != null) {
                    lastSentLine.lazySet(lines.number());
                    producer.send(record, this);
                    sentBytes.lazySet(sentBytes.get() + lines.sizeBytes());
                }
            }
        } catch (BadLineException bad) {
            firstProblem.compareAndSet(null, "Line " + lines.number() + " " + bad.getMessage());
        } catch (IOException cause) {
            firstProblem.compareAndSet(null, "Cannot read standard input: " + cause.getMessage() + ".");
        }
        producer.flush();
        ended.countDown();
    }

    private void awaitEnd() {
        Progress progress = new Progress(terminal, "in");
        try {
            while (!ended.await(PROGRESS_INTERVAL_MILLIS, TimeUnit.MILLISECONDS)) {
                progress.update(acknowledged.get(), sentBytes.get());
            }
        } catch (InterruptedException interrupted) {
            firstProblem.compareAndSet(null, "The command was interrupted.");
        }
    }

    private String tally() {
        String tally = acknowledged + (acknowledged.get() == 1 ? " record was" : " records were") + " acknowledged";
        if (notWritten.get() + unknown.get() > 0) {
            return "%s, %s not written, and %s unknown (written or not). Nothing after line %s was sent."
                    .formatted(tally, notWritten, unknown, lastSentLine);
        }
        return tally + (firstProblem.get() == null ? "." : " before it. No later line was sent.");
    }
}
