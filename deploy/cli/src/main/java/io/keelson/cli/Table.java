package io.keelson.cli;

import io.keelson.model.UserText;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.StringJoiner;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Rows of text, printed in aligned columns. */
final class Table {
    private final List<List<String>> rows = new ArrayList<>();

    Table(String... headings) {
        rows.add(List.of(headings));
    }

    /** A list is written with commas between its elements, and an empty or absent value as a dash. */
    void add(Object... cells) {
        rows.add(Stream.of(cells).map(Table::textOf).toList());
    }

    @Override
    public String toString() {
        int[] widths = IntStream.range(0, rows.get(0).size())
                .map(column -> rows.stream()
                        .mapToInt(row -> row.get(column).length())
                        .max()
                        .orElseThrow())
                .toArray();
        StringJoiner lines = new StringJoiner("\n");
        for (List<String> row : rows) {
            StringBuilder line = new StringBuilder();
            for (int column = 0; column < widths.length; column++) {
                line.append(row.get(column))
                        .append(" ".repeat(widths[column] + 2 - row.get(column).length()));
            }
            lines.add(line.toString().stripTrailing());
        }
        return lines.toString();
    }

    private static String textOf(Object cell) {
        if (cell instanceof Optional<?> optional) {
            return optional.map(Table::textOf).orElse("-");
        }
        if (cell instanceof OptionalLong number) {
            return number.isPresent() ? textOf(number.getAsLong()) : "-";
        }
        String text = cell instanceof List<?> list
                ? list.stream().map(String::valueOf).collect(Collectors.joining(","))
                : cell.toString();
        return text.isEmpty() ? "-" : UserText.escape(text);
    }
}
