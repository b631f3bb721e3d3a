package io.keelson.client;

import static java.util.Objects.requireNonNull;

import io.keelson.client.threaded.Handling;
import io.keelson.client.threaded.LoopSetup;
import io.keelson.client.threaded.OwnTopics;
import io.keelson.client.threaded.Reach;
import io.keelson.client.threaded.Records;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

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

    private HandlerLoop(ExactlyOnceLoop loop) {
        this.loop = loop;
    }

    /**
     * Begins a loop. The consumer needs a {@code group.id}. It reads with {@code read_committed}, and from the
     * beginning unless {@code auto.offset.reset} is set.
     */
    public static <K, V> Builder<K, V> builder(ConsumerBuilder<K, V> consumer, Collection<String> topics) {
        return new Builder<>(consumer, List.copyOf(topics));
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

    /** Sets up a {@link HandlerLoop}. */
    public static final class Builder<K, V> {
        private static final Duration LONGEST_BACKOFF = Duration.ofDays(1);

        private final ConsumerBuilder<K, V> consumer;
        private final List<String> topics;
        private final List<Class<? extends Exception>> hopeless = new ArrayList<>();
        private int attempts = 5;
        private Duration firstBackoff = Duration.ofMillis(200);
        private Duration longestBackoff = Duration.ofSeconds(30);
        private @Nullable String deadLetterTopic;

        private Builder(ConsumerBuilder<K, V> consumer, List<String> topics) {
            this.consumer = consumer;
            this.topics = topics;
        }

        /** How often a record is tried in all. The default is 5. */
        public Builder<K, V> attempts(int count) {
            if (count < 1) {
                throw new IllegalArgumentException(
                        "A record needs at least 1 attempt, and " + count + " were asked for.");
            }
            attempts = count;
            return this;
        }

        /** The wait after the first attempt, which doubles up to the longest. The defaults are 200 ms and 30 s. */
        public Builder<K, V> backoff(Duration first, Duration longest) {
            if (first.isNegative() || first.compareTo(longest) > 0 || longest.compareTo(LONGEST_BACKOFF) > 0) {
                throw new IllegalArgumentException(
                        "A back-off cannot run from %s to %s. Give two times from zero to a day, the shorter first."
                                .formatted(first, longest));
            }
            firstBackoff = first;
            longestBackoff = longest;
            return this;
        }

        /** Gives up at once on a record that fails with this exception, or with a subclass. */
        public Builder<K, V> noRetryFor(Class<? extends Exception> type) {
            hopeless.add(requireNonNull(type));
            return this;
        }

        /** Where the records go. The default is {@code <group>-dead-letters}. */
        public Builder<K, V> deadLetterTopic(String name) {
            deadLetterTopic = requireNonNull(name);
            return this;
        }

        /**
         * Sets the loop up from the consumer's builder as it is now, and starts nothing.
         *
         * @throws KeelsonException if there is no group, or a setting is wrong
         */
        public HandlerLoop build(Handler<K, V> handler) {
            requireNonNull(handler, "handler");
            Reach reach = Reach.of(consumer);
            LoopSetup setup = LoopSetup.of(consumer, reach.producer().compression(CompressionType.LZ4));
            String topic = OwnTopics.requireName(
                    Objects.requireNonNullElse(deadLetterTopic, setup.groupId() + "-dead-letters"),
                    "Give the loop another deadLetterTopic.");
            if (topics.contains(topic)) {
                throw new KeelsonException(
                        Reason.INVALID_SETTING,
                        "The loop would read its own dead letters in %s. Give it another deadLetterTopic."
                                .formatted(topic));
            }
            Handling.Policy policy =
                    new Handling.Policy(attempts, firstBackoff, longestBackoff, List.copyOf(hopeless), topic);
            Deserializer<K> keys = consumer.keyDeserializer();
            Deserializer<V> values = consumer.valueDeserializer();
            return new HandlerLoop(setup.loop(
                    topics,
                    Serializers.bytes(),
                    Serializers.bytes(),
                    () -> Handling.open(
                            reach, setup, policy, raw -> handler.handle(Records.deserialize(raw, keys, values)))));
        }
    }
}
