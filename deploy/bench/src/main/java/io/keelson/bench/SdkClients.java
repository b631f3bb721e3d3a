package io.keelson.bench;

import static java.util.Objects.requireNonNull;

import io.keelson.client.Consumer;
import io.keelson.client.Deserializers;
import io.keelson.client.OffsetReset;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Serializers;
import io.keelson.client.TopicPartition;
import io.keelson.client.TroubleListener;
import io.keelson.settings.ClientSettings;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Keelson's own SDK. Every client gets the shared settings, which say how to reach the cluster. */
public record SdkClients(Map<String, String> shared, TroubleListener onTrouble) implements Clients {
    private String bootstrap() {
        return requireNonNull(shared.get(ClientSettings.BOOTSTRAP_SERVERS.name()));
    }

    @Override
    public Writer writer(String topic, Map<String, String> settings) {
        Producer<byte[], byte[]> producer = Producer.builder(bootstrap(), Serializers.bytes(), Serializers.bytes())
                .setAll(shared)
                .setAll(settings)
                .onTrouble(onTrouble)
                .build();
        try {
            producer.partitionsFor(topic);
        } catch (RuntimeException failure) {
            producer.close();
            throw failure;
        }
        return new SdkWriter(producer, topic);
    }

    @Override
    public Reader reader(String topic) {
        Consumer<byte[], byte[]> consumer = Consumer.builder(bootstrap(), Deserializers.bytes(), Deserializers.bytes())
                .setAll(shared)
                .onTrouble(onTrouble)
                .autoOffsetReset(OffsetReset.EARLIEST)
                .build();
        try {
            consumer.assign(IntStream.range(0, consumer.partitionsFor(topic).size())
                    .mapToObj(index -> new TopicPartition(topic, index))
                    .toList());
        } catch (RuntimeException failure) {
            consumer.close();
            throw failure;
        }
        return new SdkReader(consumer);
    }

    private record SdkWriter(Producer<byte[], byte[]> producer, String topic) implements Writer {
        @Override
        public void send(
                OptionalInt partition,
                byte @Nullable [] key,
                byte[] value,
                java.util.function.Consumer<@Nullable Exception> done) {
            producer.send(
                    new ProducerRecord<>(topic, partition, OptionalLong.empty(), key, value, List.of()),
                    (receipt, failure) -> done.accept(failure));
        }

        @Override
        public void flush() {
            producer.flush();
        }

        @Override
        public void close() {
            producer.close(Duration.ZERO);
        }
    }

    private record SdkReader(Consumer<byte[], byte[]> consumer) implements Reader {
        @Override
        public void poll(Duration timeout, BiConsumer<byte @Nullable [], byte[]> visitor) {
            consumer.poll(timeout).forEach(record -> visitor.accept(record.key(), requireNonNull(record.value())));
        }

        @Override
        public void close() {
            consumer.close();
        }
    }
}
