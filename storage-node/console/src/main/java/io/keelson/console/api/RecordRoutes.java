package io.keelson.console.api;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.keelson.client.KeelsonException;
import io.keelson.client.PartitionDescription;
import io.keelson.client.Producer;
import io.keelson.client.ProducerRecord;
import io.keelson.client.Receipt;
import io.keelson.client.TopicDescription;
import io.keelson.client.TopicPartition;
import io.keelson.console.http.HttpException;
import io.keelson.console.http.Request;
import io.keelson.model.UserText;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The routes that read and write records. They read as {@code read_committed} consumers do. */
final class RecordRoutes {
    private static final int PAGE_RECORDS = 50;
    private static final int MAX_PARTITIONS = 64;
    private static final long MAX_NUMBER = 999_999_999_999_999_999L;

    /** {@code next} is the {@code from} of the page after it. */
    record Page(List<ShownRecord> records, String next, boolean atEnd, long scanned) {}

    /** The key and the value are text. One that is null is absent. */
    record Sending(
            @Nullable String topic,
            @Nullable Integer partition,
            @Nullable String key,
            @Nullable String value) {}

    record Sent(int partition, long offset) {}

    private RecordRoutes() {}

    static Page browse(Desk desk, Request request) {
        List<TopicPartition> partitions = partitionsIn(desk, request);
        String from = request.findParameter("from").orElse("newest");
        Optional<String> key = request.findParameter("key");
        return desk.read(consumer -> {
            Scan scan = new Scan(consumer, partitions);
            position(scan, from);
            List<ShownRecord> found = new ArrayList<>();
            scan.run(record -> {
                if (key.isEmpty() || (record.key() != null && new String(record.key(), UTF_8).contains(key.get()))) {
                    found.add(ShownRecord.preview(record));
                }
                return from.equals("newest") || found.size() < PAGE_RECORDS;
            });
            if (partitions.size() > 1) {
                found.sort(Comparator.comparingLong(ShownRecord::timestamp));
            }
            String next = scan.nextOffsets().entrySet().stream()
                    .map(each -> each.getKey().partition() + ":" + each.getValue())
                    .collect(Collectors.joining(",", "at-", ""));
            return new Page(
                    found.subList(Math.max(0, found.size() - PAGE_RECORDS), found.size()),
                    next,
                    scan.isAtEnd(),
                    scan.scanned());
        });
    }

    static ShownRecord one(Desk desk, Request request) {
        TopicPartition partition = Api.partitionIn(request);
        long offset = Api.number("offset", request.parameter("offset"), MAX_NUMBER);
        List<ShownRecord> found = new ArrayList<>();
        desk.read(consumer -> {
            Scan scan = new Scan(consumer, partitionsIn(desk, request));
            scan.startAt((any, end) -> offset);
            scan.run(record -> !found.add(ShownRecord.whole(record)));
            return scan;
        });
        return found.stream()
                .filter(record -> record.offset() == offset)
                .findFirst()
                .orElseThrow(() -> new HttpException(
                        404,
                        "%s has no record at offset %d. It may have been cleaned up: browse again."
                                .formatted(partition, offset)));
    }

    static Sent send(Desk desk, Request request) {
        Sending asked = Json.read(request, Sending.class);
        // A producer could create a topic that is missing.
        TopicDescription topic = desk.admin().describeTopic(Json.required(asked.topic, "topic"));
        ProducerRecord<byte[], byte[]> record =
                ProducerRecord.of(topic.name(), bytesOf(asked.key), bytesOf(asked.value));
        try (Producer<byte[], byte[]> producer = desk.producer(Map.of())) {
            Receipt receipt = producer.send(
                            asked.partition == null
                                    ? record
                                    : record.withPartition(partitionOf(topic, asked.partition.toString())
                                            .partition()))
                    .join();
            return new Sent(receipt.partition().partition(), receipt.offset().orElseThrow());
        } catch (CompletionException failed) {
            throw failed.getCause() instanceof KeelsonException cause ? cause : failed;
        }
    }

    private static List<TopicPartition> partitionsIn(Desk desk, Request request) {
        TopicDescription topic = desk.admin().describeTopic(request.parameter("topic"));
        Optional<String> chosen = request.findParameter("partition");
        if (chosen.isEmpty() && topic.partitions().size() > MAX_PARTITIONS) {
            throw new HttpException(
                    400, "%s has more than %d partitions. Choose one.".formatted(topic.name(), MAX_PARTITIONS));
        }
        return chosen.map(text -> List.of(partitionOf(topic, text)))
                .orElseGet(() -> topic.partitions().stream()
                        .map(PartitionDescription::topicPartition)
                        .toList());
    }

    private static TopicPartition partitionOf(TopicDescription topic, String text) {
        return new TopicPartition(topic.name(), (int)
                Api.number("partition", text, topic.partitions().size() - 1));
    }

    private static void position(Scan scan, String from) {
        String[] parts = from.split("-", 2);
        String rest = parts.length == 2 ? parts[1] : "";
        switch (parts[0]) {
            case "oldest" -> scan.startAt((partition, end) -> 0L);
            case "newest" -> scan.startAt((partition, end) -> end - PAGE_RECORDS);
            case "offset" -> scan.startAt((partition, end) -> Api.number("The offset", rest, MAX_NUMBER));
            case "time" -> scan.startAt(Instant.ofEpochMilli(Api.number("The time", rest, MAX_NUMBER)));
            case "at" -> {
                Map<Integer, Long> offsets = new HashMap<>();
                Pattern.compile("(\\d{1,9}):(\\d{1,18})")
                        .matcher(rest)
                        .results()
                        .forEach(pair -> offsets.put(Integer.valueOf(pair.group(1)), Long.valueOf(pair.group(2))));
                scan.startAt((partition, end) -> offsets.getOrDefault(partition.partition(), 0L));
            }
            default ->
                throw new HttpException(
                        400,
                        "from cannot be %s. Give oldest, newest, offset-N, time-MILLIS, or a page's next."
                                .formatted(UserText.quote(from)));
        }
    }

    private static byte @Nullable [] bytesOf(@Nullable String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }
}
