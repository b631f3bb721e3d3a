package io.keelson.chaos.report;

import io.keelson.chaos.Activity;
import io.keelson.chaos.Activity.Slice;
import io.keelson.chaos.Fault;
import io.keelson.chaos.FaultKind;
import io.keelson.chaos.Verdict;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleUnaryOperator;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** One drawing with three panels over the same time: the faults by node, the throughput and the latency. */
final class TimelineChart {
    private static final int WIDTH = 1000;
    private static final double LEFT = 64;
    private static final double PLOT_WIDTH = WIDTH - LEFT - 16;
    private static final double LANE_HEIGHT = 22;
    private static final double PANEL_HEIGHT = 150;
    private static final double TITLE_HEIGHT = 44;
    private static final int MAX_POINTS = 900;
    private static final int MAX_TIME_TICKS = 12;
    private static final int[] TICK_SECONDS = {1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1200};

    private final Markup out;
    private final Verdict verdict;
    private final List<Slice> points = new ArrayList<>();
    private final long pointMillis;
    private final long totalMillis;

    TimelineChart(Markup out, Verdict verdict) {
        this.out = out;
        this.verdict = verdict;
        List<Slice> slices = verdict.activity().slices();
        int perPoint = slices.size() / MAX_POINTS + 1;
        // The last slices, which do not fill a point, would look like a fall in throughput.
        for (int from = 0; from + perPoint < slices.size(); from += perPoint) {
            points.add(slices.subList(from, from + perPoint).stream().reduce(Slice.EMPTY, Slice::plus));
        }
        this.pointMillis = perPoint * Activity.SLICE_MILLIS;
        this.totalMillis = Math.max(1, slices.size()) * Activity.SLICE_MILLIS;
    }

    void draw() {
        double throughputTop = 2 * TITLE_HEIGHT + verdict.plan().nodeCount() * LANE_HEIGHT;
        double latencyTop = throughputTop + PANEL_HEIGHT + TITLE_HEIGHT;
        double bottom = latencyTop + PANEL_HEIGHT;
        out.add(
                "<svg viewBox='0 0 {} {}' role='img' aria-label='Faults, throughput and latency over time'>",
                WIDTH,
                bottom + 28);
        drawFaults(TITLE_HEIGHT);
        drawThroughput(throughputTop);
        drawLatency(latencyTop);
        drawTimeAxis(bottom);
        out.add("</svg>");
    }

    private void drawFaults(double top) {
        title("Faults, from injection until healed", top);
        int place = FaultKind.Family.values().length;
        for (FaultKind.Family family : FaultKind.Family.values()) {
            key(classOf(family), classOf(family), place--, top);
        }
        for (int id = 1; id <= verdict.plan().nodeCount(); id++) {
            gridLine("node " + id, top + (id - 0.5) * LANE_HEIGHT);
        }
        for (Fault fault : verdict.faults()) {
            for (int id : fault.nodeIds()) {
                out.add(
                        "<rect class='{}' x='{}' y='{}' width='{}' height='{}' rx='2'>"
                                + "<title>{} s, {}: {}</title></rect>",
                        classOf(fault.kind().family()),
                        x(fault.startMillis()),
                        top + (id - 1) * LANE_HEIGHT + 3,
                        widthOf(fault),
                        LANE_HEIGHT - 6,
                        fault.startMillis() / 1000.0,
                        fault.kind(),
                        fault.description());
            }
        }
    }

    private void drawThroughput(double top) {
        panel("Writes committed per second", top);
        ToDoubleFunction<Slice> rate = point -> point.commits() * 1000.0 / pointMillis;
        long step = roundUp(points.stream().mapToDouble(rate).max().orElse(0) / 4);
        for (int line = 0; line <= 4; line++) {
            gridLine(String.format(Locale.ROOT, "%,d", line * step), top + PANEL_HEIGHT * (1 - line / 4.0));
        }
        curve("main", top, point -> rate.applyAsDouble(point) / (4 * step));
    }

    private void drawLatency(double top) {
        panel("Time from send to acknowledgement", top);
        key("slowest", "slowest", 2, top);
        key("main", "mean", 1, top);
        double slowestMillis =
                points.stream().mapToDouble(Slice::slowestMillis).max().orElse(0);
        int decades = (int) Math.ceil(Math.log10(Math.max(100, slowestMillis)));
        for (int decade = 0; decade <= decades; decade++) {
            long millis = Math.round(Math.pow(10, decade));
            gridLine(
                    millis < 1000 ? millis + " ms" : millis / 1000 + " s",
                    top + PANEL_HEIGHT * (decades - decade) / decades);
        }
        DoubleUnaryOperator scale = millis -> Math.log10(Math.max(1, millis)) / decades;
        curve("slowest", top, point -> point.commits() == 0 ? Double.NaN : scale.applyAsDouble(point.slowestMillis()));
        curve(
                "main",
                top,
                point -> point.commits() == 0
                        ? Double.NaN
                        : scale.applyAsDouble(point.latencySumMillis() / point.commits()));
    }

    private void drawTimeAxis(double y) {
        long totalSeconds = totalMillis / 1000;
        int step = IntStream.of(TICK_SECONDS)
                .filter(seconds -> totalSeconds / seconds <= MAX_TIME_TICKS)
                .findFirst()
                .orElse(3600);
        for (long second = 0; second <= totalSeconds; second += step) {
            out.add(
                    "<text x='{}' y='{}' text-anchor='middle'>{}</text>",
                    x(second * 1000),
                    y + 20,
                    step < 60 ? second + " s" : second / 60 + " min");
        }
    }

    /** Draws a line through heights from 0 to 1, with a gap wherever there is no number. */
    private void curve(String style, double top, ToDoubleFunction<Slice> height) {
        StringBuilder path = new StringBuilder();
        boolean isInGap = true;
        for (int index = 0; index < points.size(); index++) {
            double share = height.applyAsDouble(points.get(index));
            if (!Double.isNaN(share)) {
                path.append(String.format(
                        Locale.ROOT,
                        isInGap ? "M%.1f %.1fh0" : "L%.1f %.1f",
                        x(index * pointMillis + pointMillis / 2),
                        top + PANEL_HEIGHT * (1 - share)));
            }
            isInGap = Double.isNaN(share);
        }
        out.add("<path class='{}' d='{}'/>", style, path);
    }

    private void panel(String title, double top) {
        title(title, top);
        for (Fault fault : verdict.faults()) {
            out.add(
                    "<rect class='shade {}' x='{}' y='{}' width='{}' height='{}'/>",
                    classOf(fault.kind().family()),
                    x(fault.startMillis()),
                    top,
                    widthOf(fault),
                    PANEL_HEIGHT);
        }
    }

    private void title(String text, double top) {
        out.add("<text class='title' x='{}' y='{}'>{}</text>", LEFT, top - 12, text);
    }

    private void key(String style, String label, int placeFromRight, double top) {
        double x = LEFT + PLOT_WIDTH - 80 * placeFromRight;
        out.add(
                "<rect class='{}' x='{}' y='{}' width='10' height='10' rx='2'/><text x='{}' y='{}'>{}</text>",
                style,
                x,
                top - 21,
                x + 15,
                top - 12,
                label);
    }

    private void gridLine(String label, double y) {
        out.add(
                "<line x1='{}' x2='{}' y1='{}' y2='{}'/><text x='{}' y='{}' text-anchor='end'>{}</text>",
                LEFT,
                LEFT + PLOT_WIDTH,
                y,
                y,
                LEFT - 8,
                y + 4,
                label);
    }

    private double x(long millis) {
        return LEFT + PLOT_WIDTH * millis / totalMillis;
    }

    private double widthOf(Fault fault) {
        return Math.max(1, x(fault.healedMillis()) - x(fault.startMillis()));
    }

    private static String classOf(FaultKind.Family family) {
        return family.name().toLowerCase(Locale.ROOT);
    }

    /** The next number that has one significant digit. */
    private static long roundUp(double value) {
        double unit = Math.pow(10, Math.floor(Math.log10(Math.max(1, value))));
        return (long) Math.max(1, Math.ceil(value / unit) * unit);
    }
}
