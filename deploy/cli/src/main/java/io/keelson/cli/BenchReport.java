package io.keelson.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.keelson.bench.Latencies;
import io.keelson.bench.Speed;
import io.keelson.settings.ProducerSettings;
import io.keelson.settings.Setting;
import io.keelson.tools.Amounts;
import java.util.List;
import java.util.Locale;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;

/** What {@code bench} prints. */
record BenchReport(List<BenchTrial.Result> results, BenchTrial.Shape shape) {
    private static final List<Setting<?>> SWEPT =
            List.of(ProducerSettings.BATCH_SIZE, ProducerSettings.LINGER_MS, ProducerSettings.COMPRESSION_TYPE);

    /** Of the first result. */
    String inFull() {
        BenchTrial.Result result = results.get(0);
        Table speeds = new Table("THROUGHPUT", "MB/S", "RECORDS/S", "RECORDS", "TIME");
        addSpeed(speeds, "write", result.flooded().written());
        addSpeed(speeds, "read", result.flooded().read());
        Table times = new Table("LATENCY", "P50 MS", "P99 MS", "P99.9 MS", "MAX MS");
        addTimes(times, "acknowledged", result.paced().pace().acknowledged());
        addTimes(times, "delivered", result.paced().pace().delivered());
        return speeds + "\n\n" + times;
    }

    String sideBySide() {
        Table table = new Table(
                "BATCH.SIZE",
                "LINGER.MS",
                "CODEC",
                "WRITE MB/S",
                "READ MB/S",
                "RATIO",
                "P50 MS",
                "P99 MS",
                "PACED RATIO");
        for (BenchTrial.Result result : results) {
            Latencies delivered = result.paced().pace().delivered();
            Stream<String> figures = DoubleStream.of(
                            result.flooded().written().megabytesPerSecond(),
                            result.flooded().read().megabytesPerSecond(),
                            result.flooded().footprint().compressionRatio(),
                            delivered.millisAt(50),
                            delivered.millisAt(99),
                            result.paced().footprint().compressionRatio())
                    .mapToObj(BenchReport::figure);
            table.add(Stream.concat(SWEPT.stream().map(result.producer()::text), figures)
                    .toArray());
        }
        return table.toString();
    }

    ObjectNode toJson() {
        ObjectNode json = JsonNodeFactory.instance.objectNode().put("partitions", shape.partitions());
        ArrayNode all = json.putArray("results");
        for (BenchTrial.Result result : results) {
            ObjectNode each = all.addObject();
            ObjectNode settings = each.putObject("settings");
            SWEPT.forEach(setting ->
                    settings.put(setting.name(), result.producer().text(setting).orElseThrow()));
            result.producer().given().forEach(settings::put);
            each.set(
                    "write",
                    withFootprint(
                            toJson(result.flooded().written()), result.flooded().footprint()));
            each.set("read", toJson(result.flooded().read()));
            ObjectNode paced = each.putObject("paced").put("recordsPerSecond", shape.recordsPerSecond());
            withFootprint(paced, result.paced().footprint());
            paced.set("acknowledgedMillis", toJson(result.paced().pace().acknowledged()));
            paced.set("deliveredMillis", toJson(result.paced().pace().delivered()));
        }
        return json;
    }

    private static ObjectNode withFootprint(ObjectNode json, BenchTrial.Footprint footprint) {
        return json.put("bytes", footprint.valueBytes())
                .put("storedBytes", footprint.storedBytes())
                .put("compressionRatio", footprint.compressionRatio());
    }

    private static ObjectNode toJson(Speed speed) {
        return JsonNodeFactory.instance
                .objectNode()
                .put("records", speed.records())
                .put("bytes", speed.bytes())
                .put("seconds", speed.time().toNanos() / 1e9)
                .put("megabytesPerSecond", speed.megabytesPerSecond())
                .put("recordsPerSecond", speed.recordsPerSecond());
    }

    private static ObjectNode toJson(Latencies times) {
        return JsonNodeFactory.instance
                .objectNode()
                .put("p50", times.millisAt(50))
                .put("p99", times.millisAt(99))
                .put("p999", times.millisAt(99.9))
                .put("max", times.millisAt(100));
    }

    private static void addSpeed(Table table, String name, Speed speed) {
        table.add(
                name,
                figure(speed.megabytesPerSecond()),
                Math.round(speed.recordsPerSecond()),
                speed.records(),
                Amounts.seconds(speed.time().toNanos()));
    }

    private static void addTimes(Table table, String name, Latencies times) {
        table.add(
                name,
                figure(times.millisAt(50)),
                figure(times.millisAt(99)),
                figure(times.millisAt(99.9)),
                figure(times.millisAt(100)));
    }

    private static String figure(double value) {
        return String.format(Locale.ROOT, value < 10 ? "%.2f" : "%.1f", value);
    }
}
