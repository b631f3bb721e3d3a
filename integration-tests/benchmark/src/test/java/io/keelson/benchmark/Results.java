package io.keelson.benchmark;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Every round's figures. */
final class Results {
    static final List<Contender> RIVALS = List.of(Contender.KAFKA, Contender.KAFKA_SYNCED);

    private final Map<Contender, Map<Figure, List<Double>>> values = new EnumMap<>(Contender.class);

    void add(Contender contender, Figure figure, double value) {
        values.computeIfAbsent(contender, any -> new EnumMap<>(Figure.class))
                .computeIfAbsent(figure, any -> new ArrayList<>())
                .add(value);
    }

    /** Those that anyone has. */
    List<Figure> figures() {
        return values.values().stream()
                .flatMap(each -> each.keySet().stream())
                .distinct()
                .sorted()
                .toList();
    }

    /** Keelson's median over the rival's, or NaN if it has none. */
    double ratio(Figure figure, Contender rival) {
        return median(sorted(Contender.KEELSON, figure)) / median(sorted(rival, figure.onKafka()));
    }

    /** In Markdown. Each figure is a median, with the range of the rounds. */
    String table() {
        StringBuilder table = new StringBuilder(
                "| Work | Keelson | Kafka | Ratio | Kafka, synced | Ratio |\n|---|---|---|---|---|---|\n");
        for (Figure figure : figures()) {
            List<Double> own = sorted(Contender.KEELSON, figure);
            List<String> cells = new ArrayList<>(List.of(
                    figure.title + ", " + figure.unit.title,
                    spread(own) + (own.stream().allMatch(figure::allows) ? "" : ", misses its limit")));
            for (Contender rival : RIVALS) {
                cells.add(spread(sorted(rival, figure.onKafka())));
                cells.add(verdict(figure, rival));
            }
            table.append("| ").append(String.join(" | ", cells)).append(" |\n");
        }
        return table.toString();
    }

    static String text(double value) {
        return value >= 100
                ? String.format(Locale.ROOT, "%,.0f", value)
                : new BigDecimal(value)
                        .round(new MathContext(value < 1 ? 2 : 3))
                        .stripTrailingZeros()
                        .toPlainString();
    }

    private String verdict(Figure figure, Contender rival) {
        double ratio = ratio(figure, rival);
        double target = figure.targetAgainst(rival);
        if (!Double.isFinite(ratio) || figure.unit == Figure.Unit.COUNT) {
            return "";
        }
        boolean isShort = figure.isMoreBetter() ? ratio < target : ratio > target;
        return text(ratio) + "x" + (isShort ? ", misses " + text(target) + "x" : "");
    }

    private List<Double> sorted(Contender contender, Figure figure) {
        return values.getOrDefault(contender, Map.of()).getOrDefault(figure, List.of()).stream()
                .sorted()
                .toList();
    }

    private static double median(List<Double> sorted) {
        return sorted.isEmpty()
                ? Double.NaN
                : (sorted.get((sorted.size() - 1) / 2) + sorted.get(sorted.size() / 2)) / 2;
    }

    private static String spread(List<Double> sorted) {
        if (sorted.isEmpty()) {
            return "";
        }
        String low = text(sorted.get(0));
        String high = text(sorted.get(sorted.size() - 1));
        return text(median(sorted)) + (low.equals(high) ? "" : " (%s to %s)".formatted(low, high));
    }
}
