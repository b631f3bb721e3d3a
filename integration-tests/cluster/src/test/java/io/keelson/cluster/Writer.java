package io.keelson.cluster;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Receipt;
import io.keelson.client.TopicPartition;
import io.keelson.client.WriteException;
import java.time.Duration;
import java.util.List;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;

/** Sends 0, 1, 2 and so on to a partition without pause, with many batches in flight, until it is stopped. */
final class Writer implements AutoCloseable {
    private static final int MAX_UNANSWERED = 200;

    private final Producer<String, String> producer;
    private final TopicPartition partition;
    private final Thread thread = new Thread(this::sendUntilStopped, "writer");
    private final Semaphore room = new Semaphore(MAX_UNANSWERED);
    private final AtomicInteger acknowledged = new AtomicInteger();
    private final Queue<String> problems = new ConcurrentLinkedQueue<>();
    private volatile boolean isStopped;

    Writer(Cluster cluster, TopicPartition partition) {
        this.producer = cluster.producer()
                .batchSizeBytes(256)
                .linger(Duration.ofMillis(1))
                .build();
        this.partition = partition;
        thread.start();
    }

    /** Waits for acknowledgements that must all have been sent after this call began. */
    void awaitProgress() {
        int target = acknowledged.get() + 5 * MAX_UNANSWERED;
        await("writes go on").until(() -> acknowledged.get() >= target || !problems.isEmpty());
        assertThat(problems).isEmpty();
    }

    /** Stops, checks that every send succeeded, and returns the values in the order sent. */
    List<String> finish() throws InterruptedException {
        isStopped = true;
        thread.join();
        producer.flush();
        assertThat(problems).isEmpty();
        return IntStream.range(0, acknowledged.get())
                .mapToObj(Integer::toString)
                .toList();
    }

    @Override
    public void close() {
        isStopped = true;
        producer.close(Duration.ZERO);
    }

    private void sendUntilStopped() {
        for (int next = 0; !isStopped; next++) {
            room.acquireUninterruptibly();
            int number = next;
            producer.send(
                    ProducerRecord.<String, String>of(partition.topic(), Integer.toString(number))
                            .withPartition(partition.partition()),
                    (receipt, failure) -> note(number, receipt, failure));
        }
    }

    private void note(int number, Receipt receipt, WriteException failure) {
        if (failure == null && receipt.offset().equals(OptionalLong.of(number))) {
            acknowledged.incrementAndGet();
        } else {
            problems.add("record " + number + " ended with " + (failure == null ? receipt : failure));
        }
        room.release();
    }
}
