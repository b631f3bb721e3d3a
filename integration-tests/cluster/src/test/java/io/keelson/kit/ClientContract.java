package io.keelson.kit;

import static io.keelson.cluster.Sandbox.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.keelson.client.ClientBuilder;
import io.keelson.client.Consumer;
import io.keelson.client.ConsumerBuilder;
import io.keelson.client.ConsumerRecord;
import io.keelson.client.Deserializer;
import io.keelson.client.Deserializers;
import io.keelson.client.KeelsonException;
import io.keelson.client.OffsetReset;
import io.keelson.client.Producer;
import io.keelson.client.ProducerBuilder;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Reason;
import io.keelson.client.Serializers;
import io.keelson.client.TopicPartition;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * What the real clients and the mock ones both do. Each test has a topic of two partitions, and a group of that name.
 */
abstract class ClientContract {
    private static final AtomicInteger TOPICS = new AtomicInteger();

    final String topic = "topic" + TOPICS.incrementAndGet();
    final TopicPartition zero = new TopicPartition(topic, 0);
    final TopicPartition one = new TopicPartition(topic, 1);
    private final List<AutoCloseable> clients = new ArrayList<>();

    abstract String bootstrap();

    abstract void createTopic(String name, int partitions);

    abstract <K, V> Producer<K, V> build(ProducerBuilder<K, V> builder);

    abstract <K, V> Consumer<K, V> build(ConsumerBuilder<K, V> builder);

    @BeforeEach
    void createOwnTopic() {
        createTopic(topic, 2);
    }

    @AfterEach
    void closeClients() throws Exception {
        for (AutoCloseable client : clients) {
            client.close();
        }
    }

    final Producer<String, String> producer(String... settings) {
        return kept(build(with(Producer.builder(bootstrap(), Serializers.strings(), Serializers.strings()), settings)));
    }

    final Consumer<String, String> consumer(String... settings) {
        return consumer(Deserializers.strings(), settings);
    }

    final <V> Consumer<String, V> consumer(Deserializer<V> values, String... settings) {
        return kept(build(with(
                Consumer.builder(bootstrap(), Deserializers.strings(), values).autoOffsetReset(OffsetReset.EARLIEST),
                settings)));
    }

    final ProducerRecord<String, String> to(TopicPartition partition, String value) {
        return ProducerRecord.<String, String>of(topic, value).withPartition(partition.partition());
    }

    final void write(TopicPartition partition, String... values) {
        Producer<String, String> producer = producer();
        Stream.of(values).forEach(value -> producer.send(to(partition, value)).join());
    }

    static <V> List<ConsumerRecord<String, V>> take(Consumer<String, V> consumer, int count) {
        List<ConsumerRecord<String, V>> records = new ArrayList<>();
        await(count + " records").pollInterval(Duration.ofMillis(1)).until(() -> {
            consumer.poll(Duration.ofMillis(20)).forEach(records::add);
            return records.size() >= count;
        });
        return records;
    }

    static <V> List<V> values(Consumer<String, V> consumer, int count) {
        return take(consumer, count).stream().map(ConsumerRecord::value).toList();
    }

    static void assertFails(Class<? extends KeelsonException> type, Reason reason, Runnable call) {
        Throwable thrown = catchThrowable(call::run);
        assertThat(thrown instanceof CompletionException ? thrown.getCause() : thrown)
                .isInstanceOfSatisfying(
                        type, failure -> assertThat(failure.reason()).isEqualTo(reason));
    }

    private <C extends AutoCloseable> C kept(C client) {
        clients.add(client);
        return client;
    }

    private static <B extends ClientBuilder<B>> B with(B builder, String... settings) {
        Stream.of(settings).map(setting -> setting.split("=")).forEach(parts -> builder.set(parts[0], parts[1]));
        return builder;
    }
}
