package io.keelson.bench;

import java.time.Duration;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The producers and consumers of one client library, so that the same workloads can drive several. */
public interface Clients {
    /** The settings are those of a producer, by Kafka's names. */
    Writer writer(String topic, Map<String, String> settings);

    /** Reads all the topic's partitions from their start. */
    Reader reader(String topic);

    /** A producer that knows the topic already. Flush it before closing it, which gives up on what is left. */
    interface Writer extends AutoCloseable {
        /** Blocks while its buffer is full. The callback is given the failure, or null. */
        void send(OptionalInt partition, byte @Nullable [] key, byte[] value, Consumer<@Nullable Exception> done);

        void flush();

        @Override
        void close();
    }

    /** A consumer. */
    interface Reader extends AutoCloseable {
        /** Gives the key and the value of each record that comes within the time. */
        void poll(Duration timeout, BiConsumer<byte @Nullable [], byte[]> visitor);

        @Override
        void close();
    }
}
