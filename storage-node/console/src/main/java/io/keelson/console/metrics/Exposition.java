package io.keelson.console.metrics;

import com.codahale.metrics.Counting;
import com.codahale.metrics.Gauge;
import com.codahale.metrics.Metric;
import com.codahale.metrics.MetricRegistry;
import io.keelson.broker.Distribution;
import io.keelson.proto.v1.AclEntry.Resource;
import java.math.BigDecimal;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes a registry in Prometheus's text format. */
final class Exposition {
    /** Of one metric. Groups and topics are the users' to multiply. */
    private static final int MAX_SERIES = 10_000;

    private static final long SHORTEST_NANOS = 100_000;
    private static final long LARGEST_COUNT = 10_000;

    private final StringBuilder text = new StringBuilder();
    private final Scrapes.Sight sight;

    private Exposition(Scrapes.Sight sight) {
        this.sight = sight;
    }

    static String of(MetricRegistry registry, Scrapes.Sight sight) {
        Exposition exposition = new Exposition(sight);
        Map<String, Metric> metrics = new TreeMap<>(registry.getMetrics());
        for (Meaning meaning : Meaning.all()) {
            exposition.comment("HELP", meaning, meaning.help());
            exposition.comment("TYPE", meaning, meaning.type().name().toLowerCase(Locale.ROOT));
            Pattern pattern = meaning.pattern();
            metrics.forEach((name, metric) -> {
                Matcher found = pattern.matcher(name);
                if (found.matches()) {
                    exposition.write(
                            meaning,
                            IntStream.rangeClosed(1, found.groupCount())
                                    .mapToObj(found::group)
                                    .toList(),
                            metric);
                }
            });
        }
        return exposition.text.toString();
    }

    private void comment(String kind, Meaning meaning, String content) {
        text.append(String.join(" ", "#", kind, meaning.prometheusName(), content))
                .append('\n');
    }

    private void write(Meaning meaning, List<String> values, Metric metric) {
        String name = meaning.prometheusName();
        List<String> labels = meaning.allLabels();
        Object value = metric instanceof Gauge<?> gauge ? gauge.getValue() : ((Counting) metric).getCount();
        if (metric instanceof Distribution distribution) {
            writeBuckets(meaning, values, distribution);
        } else if (value instanceof Map<?, ?> series) {
            series.entrySet().stream()
                    .filter(each -> isSeen(labels, (List<?>) each.getKey()))
                    .limit(MAX_SERIES)
                    .forEach(each -> sample(
                            name,
                            labels,
                            (List<?>) each.getKey(),
                            ((Number) each.getValue()).doubleValue() / meaning.divisor()));
        } else {
            sample(name, labels, values, ((Number) value).doubleValue() / meaning.divisor());
        }
    }

    private void writeBuckets(Meaning meaning, List<String> values, Distribution distribution) {
        String name = meaning.prometheusName();
        List<String> labels = meaning.allLabels();
        long count = 0;
        for (Map.Entry<Long, Long> bucket : distribution.buckets().entrySet()) {
            count += bucket.getValue();
            long bound = bucket.getKey();
            if (bound == Long.MAX_VALUE
                    || (meaning.divisor() == 1 ? bound <= LARGEST_COUNT : bound >= SHORTEST_NANOS)) {
                String limit = bound == Long.MAX_VALUE ? "+Inf" : numberOf((double) bound / meaning.divisor());
                sample(name + "_bucket", plus(labels, "le"), plus(values, limit), (double) count);
            }
        }
        sample(name + "_sum", labels, values, distribution.sum() / meaning.divisor());
        sample(name + "_count", labels, values, (double) count);
    }

    private boolean isSeen(List<String> labels, List<?> values) {
        return IntStream.range(0, labels.size()).allMatch(index -> switch (labels.get(index)) {
            case "topic" -> sight.sees(Resource.TOPIC, values.get(index).toString());
            case "group" -> sight.sees(Resource.GROUP, values.get(index).toString());
            default -> true;
        });
    }

    private void sample(String name, List<String> labels, List<?> values, double value) {
        StringJoiner pairs = new StringJoiner(",", "{", "}").setEmptyValue("");
        for (int index = 0; index < labels.size(); index++) {
            pairs.add(labels.get(index) + "=\""
                    + values.get(index)
                            .toString()
                            .replace("\\", "\\\\")
                            .replace("\"", "\\\"")
                            .replace("\n", "\\n") + '"');
        }
        text.append(name).append(pairs).append(' ').append(numberOf(value)).append('\n');
    }

    private static String numberOf(double value) {
        return BigDecimal.valueOf(value).stripTrailingZeros().toPlainString();
    }

    private static List<String> plus(List<String> list, String last) {
        return Stream.concat(list.stream(), Stream.of(last)).toList();
    }
}
