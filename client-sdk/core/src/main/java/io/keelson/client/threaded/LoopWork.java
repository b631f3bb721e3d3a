package io.keelson.client.threaded;

import io.keelson.client.Consumer;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.ExactlyOnceLoop;
import io.keelson.client.Producer;
import io.keelson.client.RebalanceListener;
import java.time.Duration;

/** What a {@link TransactionalLoop} does with its input. Everything here is called on the loop's thread. */
public interface LoopWork<K, V, L, W> extends RebalanceListener, AutoCloseable {
    /** Gives each record to the processor. */
    static <K, V, L, W> LoopWork<K, V, L, W> of(
            Consumer<K, V> consumer, ExactlyOnceLoop.Processor<K, V, L, W> processor) {
        return new LoopWork<>() {
            @Override
            public Consumer<K, V> consumer() {
                return consumer;
            }

            @Override
            public boolean process(ConsumerRecord<K, V> record, ExactlyOnceLoop.Output<L, W> output) {
                processor.process(record, output);
                return true;
            }
        };
    }

    /** The loop subscribes it, polls it and moves it back. The work may pause and resume its partitions. */
    Consumer<K, V> consumer();

    /** Runs between transactions, and returns how long the next poll may wait, which is no longer than this. */
    default Duration beforePoll(Duration longest) {
        return longest;
    }

    /** Returns false to be given this record again, before any later one of its partition. */
    boolean process(ConsumerRecord<K, V> record, ExactlyOnceLoop.Output<L, W> output);

    /** Whether the transaction should take no more records. */
    default boolean isFull() {
        return false;
    }

    /**
     * Makes the transaction's last writes, before its offsets are sent.
     *
     * @throws KeelsonException to abort it; the loop goes on if the reason is one that passes
     */
    default void prepare(Producer<L, W> producer) {}

    /** Follows every transaction that did not end the loop. One whose outcome is unknown counts as not committed. */
    default void onEnded(boolean isCommitted) {}

    @Override
    default void close() {
        consumer().close();
    }
}
