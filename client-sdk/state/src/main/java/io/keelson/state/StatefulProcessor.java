package io.keelson.state;

import io.keelson.client.ConsumerBuilder;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.ExactlyOnceLoop;
import io.keelson.client.ProducerBuilder;
import io.keelson.client.ProducerRecord;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;

/**
 * Runs a function over input topics as a member of a group, with stores for each partition. The input's offsets, the
 * stores' changelogs and the output commit together, so every input takes effect once, whatever crashes. Run one on
 * each thread or machine that should share the work, each with a folder of its own.
 *
 * <p>The function may see a record again after a failure, with the stores as they were before it. Anything that it does
 * outside its {@link Context} must be safe to repeat.
 */
public final class StatefulProcessor {
    /** The work for one record. */
    @FunctionalInterface
    public interface Step<K, V, L, W> {
        /**
         * Runs on the processor's thread. If it throws, the transaction is aborted and {@link #run} throws the same.
         */
        void process(ConsumerRecord<K, V> record, Context<L, W> context);
    }

    /** What the function may change. Use it only until the function returns. */
    public interface Context<K, V> {
        /** The store of the record's partition, which all inputs share. */
        <S, T> KeyValueStore<S, T> store(Store<S, T> store);

        /** Adds a record to the output. If it cannot be written, the input does not commit. */
        void send(ProducerRecord<K, V> record);
    }

    private final ExactlyOnceLoop loop;

    StatefulProcessor(ExactlyOnceLoop loop) {
        this.loop = loop;
    }

    /**
     * Begins a processor. The builders' settings count as for an {@link ExactlyOnceLoop}.
     *
     * @param consumer its {@code group.id} is the application's name
     * @param inputs they must exist, and have the same number of partitions
     * @param producer it writes the changelogs, and the output with its serializers
     */
    public static <K, V, L, W> ProcessorBuilder<K, V, L, W> builder(
            ConsumerBuilder<K, V> consumer, Collection<String> inputs, ProducerBuilder<L, W> producer) {
        return new ProcessorBuilder<>(consumer, List.copyOf(new TreeSet<>(inputs)), producer);
    }

    /**
     * Creates the changelogs that are missing, and works on this thread until {@link #stop}. It rides out rebalances,
     * failovers and damaged files. However it ends, it closes its clients and files.
     *
     * @throws KeelsonException for what a retry cannot mend, such as a record that cannot be read or a full disk
     * @throws IllegalStateException if it has been called before
     */
    public void run() {
        loop.run();
    }

    /** Makes {@link #run} return, after one try to commit the records that are done. Any thread may call this. */
    public void stop() {
        loop.stop();
    }
}
