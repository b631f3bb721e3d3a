package io.keelson.broker;

import com.codahale.metrics.Counter;
import com.codahale.metrics.Meter;
import com.codahale.metrics.MetricRegistry;
import io.keelson.batch.RecordBatch;
import io.keelson.model.TopicId;
import io.keelson.proto.v1.DescribeActivityResponse;
import io.keelson.quorum.image.MetadataImage;
import io.keelson.quorum.image.Topic;
import io.keelson.replication.log.LogSlice;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;

/** What all of a node's clients have moved, in all and by topic. Thread-safe. */
final class Traffic {
    final RequestTimer writes;
    final RequestTimer reads;
    final RequestTimer commits;

    private final Meter bytesIn;
    private final Meter recordsIn;
    private final Meter bytesOut;
    private final Meter recordsOut;
    private final Counter refusedWrites;
    private final Map<TopicId, OfTopic> topics = new ConcurrentHashMap<>();
    private volatile MetadataImage image = MetadataImage.EMPTY;

    private static final class OfTopic {
        final LongAdder bytesIn = new LongAdder();
        final LongAdder recordsIn = new LongAdder();
        final LongAdder bytesOut = new LongAdder();
        final LongAdder recordsOut = new LongAdder();
    }

    Traffic(MetricRegistry metrics) {
        writes = RequestTimer.of("produce", metrics);
        reads = RequestTimer.of("fetch", metrics);
        commits = RequestTimer.of("commit", metrics);
        bytesIn = metrics.meter("broker.produce.bytes");
        recordsIn = metrics.meter("broker.produce.records");
        bytesOut = metrics.meter("broker.fetch.bytes");
        recordsOut = metrics.meter("broker.fetch.records");
        refusedWrites = metrics.counter("broker.produce.failures");
        metrics.registerGauge("topic.produce.bytes", () -> byName(topic -> topic.bytesIn));
        metrics.registerGauge("topic.produce.records", () -> byName(topic -> topic.recordsIn));
        metrics.registerGauge("topic.fetch.bytes", () -> byName(topic -> topic.bytesOut));
        metrics.registerGauge("topic.fetch.records", () -> byName(topic -> topic.recordsOut));
    }

    void onValid(TopicId topic, RecordBatch batch) {
        bytesIn.mark(batch.sizeBytes());
        recordsIn.mark(batch.recordCount());
        OfTopic counts = countsOf(topic);
        counts.bytesIn.add(batch.sizeBytes());
        counts.recordsIn.add(batch.recordCount());
    }

    void onRefusedWrite() {
        refusedWrites.inc();
    }

    void onRead(TopicId topic, LogSlice slice) {
        if (slice.isEmpty()) {
            return;
        }
        int sizeBytes = slice.sizeBytes();
        long records = slice.recordCount();
        bytesOut.mark(sizeBytes);
        recordsOut.mark(records);
        OfTopic counts = countsOf(topic);
        counts.bytesOut.add(sizeBytes);
        counts.recordsOut.add(records);
    }

    /** Call it before any shard hears of the image. */
    void onImage(MetadataImage next) {
        if (next.offset() != image.offset()) {
            image = next;
            topics.keySet().removeIf(id -> next.topic(id).isEmpty());
        }
    }

    DescribeActivityResponse.Builder describe() {
        DescribeActivityResponse.Builder activity = DescribeActivityResponse.newBuilder()
                .setBytesIn(bytesIn.getCount())
                .setRecordsIn(recordsIn.getCount())
                .setBytesOut(bytesOut.getCount());
        writes.nanos()
                .buckets()
                .forEach((maxNanos, count) -> activity.addWriteLatenciesBuilder()
                        .setMaxNanos(maxNanos)
                        .setCount(count));
        return activity;
    }

    private OfTopic countsOf(TopicId topic) {
        return topics.computeIfAbsent(topic, first -> new OfTopic());
    }

    private Map<List<String>, Long> byName(Function<OfTopic, LongAdder> count) {
        Map<List<String>, Long> counts = new LinkedHashMap<>();
        for (Topic topic : image.topicsByName().values()) {
            OfTopic known = topics.get(topic.id());
            if (known != null) {
                counts.put(List.of(topic.name()), count.apply(known).sum());
            }
        }
        return counts;
    }
}
