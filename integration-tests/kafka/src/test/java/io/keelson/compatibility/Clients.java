package io.keelson.compatibility;

import static io.keelson.cluster.Sandbox.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * Kafka's Java clients for one cluster, and the steps that many tests take with them. Settings are given as
 * {@code "name=value"}. The classes named {@code Client*Test} run again with kafka-clients 3.9, so this must link with
 * both.
 */
final class Clients implements AutoCloseable {
    static final String READ_COMMITTED = "isolation.level=read_committed";

    private final Brokers brokers;
    private final Admin admin;

    Clients(Brokers brokers) {
        this.brokers = brokers;
        this.admin = Admin.create(settings());
    }

    /** The result, or else a {@code CompletionException} whose cause is Kafka's own. */
    static <T> T join(KafkaFuture<T> future) {
        return future.toCompletionStage().toCompletableFuture().join();
    }

    /** Such as "order 3" and "order 4" for 3 and 5. */
    static List<String> numbered(String word, int from, int to) {
        return IntStream.range(from, to).mapToObj(number -> word + " " + number).toList();
    }

    /** Polls until it has at least this many records. */
    static List<ConsumerRecord<String, String>> take(Consumer<String, String> consumer, int count) {
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        await(count + " records").pollInterval(Duration.ofMillis(1)).until(() -> {
            consumer.poll(Duration.ofMillis(50)).forEach(records::add);
            return records.size() >= count;
        });
        return records;
    }

    static List<String> valuesOf(Collection<ConsumerRecord<String, String>> records) {
        return records.stream().map(ConsumerRecord::value).toList();
    }

    String bootstrap() {
        return brokers.bootstrap();
    }

    Admin admin() {
        return admin;
    }

    /** The release of kafka-clients that this JVM runs, by its own account. */
    String release() {
        return admin.metrics().entrySet().stream()
                .filter(metric -> metric.getKey().name().equals("version"))
                .map(metric -> metric.getValue().metricValue().toString())
                .findFirst()
                .orElseThrow();
    }

    Producer<String, String> producer(String... settings) {
        return new KafkaProducer<>(settings(settings), new StringSerializer(), new StringSerializer());
    }

    /** It starts at the earliest offset. Its fetches are short, since closing waits for the one in flight. */
    Consumer<String, String> consumer(String... settings) {
        Map<String, Object> all = settings("auto.offset.reset=earliest", "fetch.max.wait.ms=50");
        all.putAll(parse(settings));
        return new KafkaConsumer<>(all, new StringDeserializer(), new StringDeserializer());
    }

    /** Creates a topic with the default number of replicas, and returns its partitions. */
    List<TopicPartition> createTopic(String topic, int partitionCount, String... settings) {
        join(admin.createTopics(List.of(new NewTopic(topic, partitionCount, (short) -1).configs(parse(settings))))
                .all());
        return IntStream.range(0, partitionCount)
                .mapToObj(index -> new TopicPartition(topic, index))
                .toList();
    }

    /** Deals the values out to the partitions in turn, and returns when all are acknowledged. */
    void write(List<TopicPartition> partitions, List<String> values) {
        writeRecords(IntStream.range(0, values.size())
                .mapToObj(index -> recordFor(partitions.get(index % partitions.size()), values.get(index)))
                .toList());
    }

    void writeRecords(List<ProducerRecord<String, String>> records, String... settings) {
        try (Producer<String, String> producer = producer(settings)) {
            for (var receipt : records.stream().map(producer::send).toList()) {
                receipt.get();
            }
        } catch (InterruptedException | ExecutionException cause) {
            throw new AssertionError("A write failed.", cause);
        }
    }

    static ProducerRecord<String, String> recordFor(TopicPartition partition, String value) {
        return new ProducerRecord<>(partition.topic(), partition.partition(), null, value);
    }

    /** Every record that the partitions have now, in order within each. */
    List<ConsumerRecord<String, String>> read(List<TopicPartition> partitions, String... settings) {
        try (Consumer<String, String> consumer = consumer(settings)) {
            consumer.assign(partitions);
            Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
            List<ConsumerRecord<String, String>> records = new ArrayList<>();
            await("the end of " + partitions).pollInterval(Duration.ofMillis(1)).until(() -> {
                consumer.poll(Duration.ofMillis(20)).forEach(records::add);
                return partitions.stream().allMatch(partition -> consumer.position(partition) >= ends.get(partition));
            });
            return records;
        }
    }

    List<String> values(List<TopicPartition> partitions, String... settings) {
        return valuesOf(read(partitions, settings));
    }

    Map<TopicPartition, Long> offsets(List<TopicPartition> partitions, OffsetSpec which) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        join(admin.listOffsets(partitions.stream().collect(Collectors.toMap(Function.identity(), any -> which)))
                        .all())
                .forEach((partition, found) -> offsets.put(partition, found.offset()));
        return offsets;
    }

    Map<TopicPartition, Long> endOffsets(List<TopicPartition> partitions) {
        return offsets(partitions, OffsetSpec.latest());
    }

    Map<TopicPartition, Long> committedOffsets(String group) {
        Map<TopicPartition, Long> offsets = new HashMap<>();
        join(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata())
                .forEach((partition, committed) -> offsets.put(partition, committed.offset()));
        return offsets;
    }

    @Override
    public void close() {
        admin.close(Duration.ZERO);
    }

    private Map<String, Object> settings(String... settings) {
        Map<String, Object> all = new HashMap<>(Map.of("bootstrap.servers", bootstrap(), "retry.backoff.ms", "20"));
        all.putAll(parse(settings));
        return all;
    }

    static Map<String, String> parse(String... settings) {
        Map<String, String> parsed = new HashMap<>();
        for (String setting : settings) {
            String[] parts = setting.split("=", 2);
            parsed.put(parts[0], parts[1]);
        }
        return parsed;
    }
}
