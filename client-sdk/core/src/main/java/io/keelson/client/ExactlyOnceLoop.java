package io.keelson.client;

import static java.util.Objects.requireNonNull;

import io.keelson.client.threaded.LoopSetup;
import io.keelson.client.threaded.LoopWork;
import java.util.Collection;
import java.util.concurrent.CompletableFuture;

/**
 * Reads topics as a member of a group, and writes what a function makes of each record, so that every input takes
 * effect once in the output, whatever crashes. Run one on each thread or machine that should share the work.
 *
 * <p>The function may see a record again after a failure. Only what it sends through its {@link Output} is undone, so
 * anything else that it does must be safe to repeat. Read the output with {@code isolation.level=read_committed}.
 *
 * <p>Later versions add methods, so do not implement this interface.
 */
public interface ExactlyOnceLoop {
    /** The work for one record. */
    @FunctionalInterface
    interface Processor<K, V, L, W> {
        /** Runs on the loop's thread. If it throws, the transaction is aborted and {@link #run} throws the same. */
        void process(ConsumerRecord<K, V> record, Output<L, W> output);
    }

    /** Takes the records that an input causes. Use it only until the processor returns. */
    @FunctionalInterface
    interface Output<K, V> {
        /** Adds the record to the transaction. You may ignore the future, since a failed send prevents the commit. */
        CompletableFuture<Receipt> send(ProducerRecord<K, V> record);
    }

    /**
     * Sets a loop up from the builders as they are now. They are not changed, and can serve for more loops.
     *
     * @param consumer it needs a {@code group.id}; {@code auto.offset.reset} is {@code earliest} unless it is set
     * @param producer unless they are set, {@code transaction.timeout.ms} is 10 s, and {@code transactional.id} is made
     *     from the group's id and either {@code group.instance.id} or a random one
     * @throws KeelsonException if there is no group, or a setting would break the guarantee
     */
    static <K, V, L, W> ExactlyOnceLoop of(
            ConsumerBuilder<K, V> consumer,
            Collection<String> topics,
            ProducerBuilder<L, W> producer,
            Processor<K, V, L, W> processor) {
        requireNonNull(processor, "processor");
        LoopSetup setup = LoopSetup.of(consumer, producer);
        Deserializer<K> keys = consumer.keyDeserializer();
        Deserializer<V> values = consumer.valueDeserializer();
        return setup.loop(
                topics,
                producer.keySerializer(),
                producer.valueSerializer(),
                () -> LoopWork.of(setup.consumer(keys, values), processor));
    }

    /**
     * Starts the clients, and works on this thread until {@link #stop}. It rides out rebalances, failovers and aborted
     * transactions. However it ends, it closes the clients, and a new loop goes on from the last commit.
     *
     * @throws KeelsonException for what a retry cannot mend, such as being fenced, a record that cannot be read or
     *     written, or a cluster that cannot be reached at the start
     * @throws IllegalStateException if it has been called before
     */
    void run();

    /**
     * Makes {@link #run} return, after one try to commit the records that it has processed. If that fails, the next
     * loop processes them again. Any thread may call this.
     */
    void stop();
}
