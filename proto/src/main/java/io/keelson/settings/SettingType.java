package io.keelson.settings;

import io.keelson.model.UserText;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/**
 * The values that a setting takes.
 *
 * @param description completes "Give ...", such as "a whole number from 1 to 5"
 * @param parser gives empty for text that is no such value
 */
public record SettingType<T>(Kind kind, String description, Function<String, Optional<T>> parser) {
    private static final int MAX_TEXT_CHARS = 4096;

    /** The form of a value, for programs that do not know the setting. */
    public enum Kind {
        BOOLEAN,
        INT,
        LONG,
        DOUBLE,
        TEXT,
        LIST,
        /** Text that no message or listing may show. */
        SECRET
    }

    public static SettingType<Long> longs(long min, long max) {
        String range = max == Long.MAX_VALUE ? " of at least " + min : " from " + min + " to " + max;
        return parsedBy("a whole number" + (min == Long.MIN_VALUE ? "" : range), Long::parseLong)
                .where(value -> value >= min && value <= max)
                .as(Kind.LONG);
    }

    public static SettingType<Integer> ints(int min, int max) {
        return longs(min, max).map(Long::intValue).as(Kind.INT);
    }

    public static SettingType<Double> ratios() {
        return parsedBy("a number from 0 to 1", text -> new BigDecimal(text).doubleValue())
                .where(value -> value >= 0 && value <= 1)
                .as(Kind.DOUBLE);
    }

    public static SettingType<Boolean> booleans() {
        return oneOf(List.of(true, false)).as(Kind.BOOLEAN);
    }

    /** Each choice is written as its {@code toString}, in any case. */
    public static <T> SettingType<T> oneOf(List<T> choices) {
        return new SettingType<>(
                Kind.TEXT,
                "one of " + choices.stream().map(String::valueOf).collect(Collectors.joining(", ")),
                text -> choices.stream()
                        .filter(choice -> choice.toString().equalsIgnoreCase(text))
                        .findFirst());
    }

    /** One line of text that is not empty. */
    public static SettingType<String> text(String description) {
        return parsedBy(description, text -> text)
                .where(text -> !text.isEmpty()
                        && text.length() <= MAX_TEXT_CHARS
                        && UserText.escape(text).equals(text));
    }

    public static SettingType<String> secrets() {
        return text("one line of text").as(Kind.SECRET);
    }

    /** For a parser that rejects text by throwing {@link IllegalArgumentException}. */
    public static <T> SettingType<T> parsedBy(String description, Function<String, T> parser) {
        return new SettingType<>(Kind.TEXT, description, text -> {
            try {
                return Optional.of(parser.apply(text));
            } catch (IllegalArgumentException rejected) {
                return Optional.empty();
            }
        });
    }

    /** One or more elements between commas, each parsed as for {@link #parsedBy}. */
    public static <T> SettingType<List<T>> listOf(String description, Function<String, T> element) {
        return parsedBy(
                        description,
                        text -> elementsOf(text).stream().map(element).toList())
                .as(Kind.LIST)
                .where(list -> !list.isEmpty());
    }

    /** Like {@link #listOf}, but there may be no element, and one that is repeated counts once. */
    public static <T> SettingType<List<T>> setOf(String description, Function<String, T> element) {
        return parsedBy(
                        description,
                        text -> elementsOf(text).stream()
                                .map(element)
                                .distinct()
                                .toList())
                .as(Kind.LIST);
    }

    /** The parts of a list's text. */
    public static List<String> elementsOf(String text) {
        return text.isBlank()
                ? List.of()
                : Arrays.stream(text.split(",", -1)).map(String::strip).toList();
    }

    /** Narrows the type. Its description should already say how. */
    public SettingType<T> where(Predicate<T> rule) {
        return new SettingType<>(kind, description, text -> parser.apply(text).filter(rule));
    }

    <U> SettingType<U> map(Function<T, U> meaning) {
        return new SettingType<>(kind, description, text -> parser.apply(text).map(meaning));
    }

    SettingType<T> describedAs(String other) {
        return new SettingType<>(kind, other, parser);
    }

    private SettingType<T> as(Kind other) {
        return new SettingType<>(other, description, parser);
    }
}
