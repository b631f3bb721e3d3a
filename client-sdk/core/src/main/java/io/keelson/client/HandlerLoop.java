package io.keelson.client;

import java.util.Collection;
import java.util.List;

/**
 * Reads topics as a member of a group, and gives each record to a handler, at least once. A record that the handler or
 * a deserializer throws on is tried again after a back-off, while its partition waits and the others go on. After the
 * last attempt it moves to a dead-letter topic, in one transaction with its offset, so it lands there exactly once.
 */
public final class HandlerLoop {
    /** The work for one record. */
    @FunctionalInterface
    public interface Handler<K, V> {
        /** Runs on the loop's thread. Any exception counts as a failed attempt. An {@link Error} ends the loop. */
        void handle(ConsumerRecord<K, V> record) throws Exception;
    }

    private final ExactlyOnceLoop loop;

    HandlerLoop(ExactlyOnceLoop loop) {
        this.loop = loop;
    }

    /**
     * Begins a loop. The consumer needs a {@code group.id}. It reads with {@code read_committed}, and from the
     * beginning unless {@code auto.offset.reset} is set.
     */
    public static <K, V> HandlerLoopBuilder<K, V> builder(ConsumerBuilder<K, V> consumer, Collection<String> topics) {
        return new HandlerLoopBuilder<>(consumer, List.copyOf(topics));
    }

    /**
     * Creates the dead-letter topic if there is none, and works on this thread until {@link #stop}. However it ends, it
     * closes its clients, and a new loop goes on from the last commit.
     *
     * @throws KeelsonException for what a retry cannot mend, such as a dead letter that cannot be written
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
