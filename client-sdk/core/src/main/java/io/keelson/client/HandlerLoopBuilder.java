package io.keelson.client;

import static java.util.Objects.requireNonNull;

import io.keelson.client.threaded.Handling;
import io.keelson.client.threaded.LoopSetup;
import io.keelson.client.threaded.OwnTopics;
import io.keelson.client.threaded.Reach;
import io.keelson.client.threaded.Records;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Sets up a {@link HandlerLoop}. */
public final class HandlerLoopBuilder<K, V> {
    private static final Duration LONGEST_BACKOFF = Duration.ofDays(1);

    private final ConsumerBuilder<K, V> consumer;
    private final List<String> topics;
    private final List<Class<? extends Exception>> hopeless = new ArrayList<>();
    private int attempts = 5;
    private Duration firstBackoff = Duration.ofMillis(200);
    private Duration longestBackoff = Duration.ofSeconds(30);
    private @Nullable String deadLetterTopic;

    HandlerLoopBuilder(ConsumerBuilder<K, V> consumer, List<String> topics) {
        this.consumer = consumer;
        this.topics = topics;
    }

    /** How often a record is tried in all. The default is 5. */
    public HandlerLoopBuilder<K, V> attempts(int count) {
        if (count < 1) {
            throw new IllegalArgumentException("A record needs at least 1 attempt, and " + count + " were asked for.");
        }
        attempts = count;
        return this;
    }

    /** The wait after the first attempt, which doubles up to the longest. The defaults are 200 ms and 30 s. */
    public HandlerLoopBuilder<K, V> backoff(Duration first, Duration longest) {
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
    public HandlerLoopBuilder<K, V> noRetryFor(Class<? extends Exception> type) {
        hopeless.add(requireNonNull(type));
        return this;
    }

    /** Where the records go. The default is {@code <group>-dead-letters}. */
    public HandlerLoopBuilder<K, V> deadLetterTopic(String name) {
        deadLetterTopic = requireNonNull(name);
        return this;
    }

    /**
     * Sets the loop up from the consumer's builder as it is now, and starts nothing.
     *
     * @throws KeelsonException if there is no group, or a setting is wrong
     */
    public HandlerLoop build(HandlerLoop.Handler<K, V> handler) {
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
