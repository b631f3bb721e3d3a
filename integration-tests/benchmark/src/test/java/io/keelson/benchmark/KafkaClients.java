package io.keelson.benchmark;

import io.keelson.bench.Clients;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Kafka's Java client with its defaults, which are acks=all and idempotence. */
record KafkaClients(String bootstrap) implements Clients {
    @Override
    public Writer writer(String topic, Map<String, String> settings) {
        Map<String, Object> all = new HashMap<>(settings);
        all.put("bootstrap.servers", bootstrap);
        var producer = new KafkaProducer<>(all, new ByteArraySerializer(), new ByteArraySerializer());
        producer.partitionsFor(topic);
        return new Writer() {
            @Override
            public void send(OptionalInt partition, byte[] key, byte[] value, Consumer<Exception> done) {
                producer.send(
                        new ProducerRecord<>(topic, partition.isPresent() ? partition.getAsInt() : null, key, value),
                        (metadata, failure) -> done.accept(failure));
            }

            @Override
            public void flush() {
                producer.flush();
            }

            @Override
            public void close() {
                producer.close();
            }
        };
    }

    @Override
    public Reader reader(String topic) {
        var consumer = new KafkaConsumer<>(
                Map.<String, Object>of("bootstrap.servers", bootstrap, "auto.offset.reset", "earliest"),
                new ByteArrayDeserializer(),
                new ByteArrayDeserializer());
        consumer.assign(consumer.partitionsFor(topic).stream()
                .map(info -> new TopicPartition(topic, info.partition()))
                .toList());
        return new Reader() {
            @Override
            public void poll(Duration timeout, BiConsumer<byte[], byte[]> visitor) {
                consumer.poll(timeout).forEach(record -> visitor.accept(record.key(), record.value()));
            }

            @Override
            public void close() {
                consumer.close(Duration.ZERO);
            }
        };
    }
}
