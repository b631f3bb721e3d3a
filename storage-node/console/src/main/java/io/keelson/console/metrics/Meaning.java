package io.keelson.console.metrics;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * What a metric is, as a row of {@code metrics.tsv} has it. The name in Prometheus follows from it.
 *
 * @param name in the registry and on JMX. A part in braces stands for the value of a label
 * @param labels those of a gauge whose value is a map
 */
public record Meaning(String name, Type type, List<String> labels, String help) {
    private static final Pattern PLACEHOLDER = Pattern.compile("\\.\\{(\\w+)}");
    private static final List<Meaning> ALL = load();

    /** As Prometheus tells them apart. */
    public enum Type {
        COUNTER,
        GAUGE,
        HISTOGRAM
    }

    public static List<Meaning> all() {
        return ALL;
    }

    /** Times are in seconds there, and what only rises ends in total. */
    public String prometheusName() {
        String plain = PLACEHOLDER.matcher(name).replaceAll("").replaceFirst("\\.(nanos|millis)$", ".seconds");
        return "keelson_" + plain.replace('.', '_') + (type == Type.COUNTER ? "_total" : "");
    }

    public List<String> allLabels() {
        return Stream.concat(PLACEHOLDER.matcher(name).results().map(found -> found.group(1)), labels.stream())
                .toList();
    }

    /** What a value is divided by. */
    double divisor() {
        return name.endsWith(".nanos") ? 1e9 : name.endsWith(".millis") ? 1e3 : 1;
    }

    /** Matches the names in the registry, with a group for each label in them. */
    Pattern pattern() {
        return Pattern.compile(PLACEHOLDER.matcher(name).replaceAll(".([a-z]+)").replace(".", "\\."));
    }

    private static List<Meaning> load() {
        try (InputStream table = requireNonNull(Meaning.class.getResourceAsStream("metrics.tsv"))) {
            return new String(table.readAllBytes(), UTF_8)
                    .lines()
                    .map(line -> line.split("\t", -1))
                    .map(cells -> new Meaning(
                            cells[0],
                            Type.valueOf(cells[1].toUpperCase(Locale.ROOT)),
                            cells[2].isEmpty() ? List.of() : List.of(cells[2].split(",")),
                            cells[3]))
                    .toList();
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }
}
