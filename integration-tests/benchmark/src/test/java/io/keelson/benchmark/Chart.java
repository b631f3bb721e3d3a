package io.keelson.benchmark;

import java.util.List;
import java.util.Locale;

/** A bar for each row and rival, which shows on a logarithmic scale how many times better Keelson is. */
final class Chart {
    private static final int WIDTH = 900;
    private static final int EVEN_X = 480;
    private static final int PIXELS_PER_DOUBLING = 55;
    private static final int ROW_HEIGHT = 34;
    private static final int TOP = 56;
    private static final List<String> COLOURS = List.of("#1f6fb2", "#d98324");

    private Chart() {}

    static String svgOf(Results results) {
        List<Figure> figures = results.figures().stream()
                .filter(figure -> Double.isFinite(advantage(results, figure, Contender.KAFKA)))
                .toList();
        int height = TOP + ROW_HEIGHT * figures.size() + 10;
        StringBuilder svg = new StringBuilder(format(
                "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d'"
                        + " font-family='sans-serif' font-size='13'>%n",
                WIDTH, height));
        svg.append("<rect width='100%' height='100%' fill='white'/>\n"
                + "<text x='10' y='22' font-weight='bold'>How many times better Keelson is</text>\n");
        for (int index = 0; index < Results.RIVALS.size(); index++) {
            Contender rival = Results.RIVALS.get(index);
            svg.append(format(
                    "<text x='%d' y='22' fill='%s'>than %s</text>%n",
                    EVEN_X + 120 * index, COLOURS.get(index), rival.title));
            for (int row = 0; row < figures.size(); row++) {
                svg.append(bar(
                        advantage(results, figures.get(row), rival),
                        TOP + ROW_HEIGHT * row + 14 * index,
                        COLOURS.get(index)));
            }
        }
        for (int row = 0; row < figures.size(); row++) {
            svg.append(format("<text x='10' y='%d'>%s</text>%n", TOP + ROW_HEIGHT * row + 16, figures.get(row).title));
        }
        return svg + format("<path d='M%d %dV%d' stroke='black'/>%n</svg>%n", EVEN_X, TOP - 12, height);
    }

    private static double advantage(Results results, Figure figure, Contender rival) {
        double ratio = results.ratio(figure, rival);
        return figure.unit == Figure.Unit.COUNT ? Double.NaN : figure.isMoreBetter() ? ratio : 1 / ratio;
    }

    private static String bar(double advantage, int y, String colour) {
        if (!Double.isFinite(advantage)) {
            return "";
        }
        long length = Math.round(PIXELS_PER_DOUBLING * Math.max(-3, Math.min(6.5, Math.log(advantage) / Math.log(2))));
        return format(
                "<rect x='%d' y='%d' width='%d' height='12' fill='%s'/><text x='%d' y='%d' font-size='11'>%sx</text>%n",
                EVEN_X + Math.min(0, length),
                y,
                Math.abs(length),
                colour,
                EVEN_X + Math.max(0, length) + 6,
                y + 10,
                Results.text(advantage));
    }

    private static String format(String format, Object... arguments) {
        return String.format(Locale.ROOT, format, arguments);
    }
}
