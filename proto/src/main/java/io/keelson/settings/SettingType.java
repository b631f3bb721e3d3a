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
public record SettingType<T>(String description, Function<String, Optional<T>> parser) {
    private static final int MAX_TEXT_CHARS = 4096;

    public static SettingType<Long> longs(long min, long max) {
        String range = max == Long.MAX_VALUE ? "of at least " + min : "from " + min + " to " + max;
        return parsedBy("a whole number " + range, Long::parseLong).where(value -> value >= min && value <= max);
    }

    public static SettingType<Integer> ints(int min, int max) {
        SettingType<Long> wide = longs(min, max);
        return new SettingType<>(
                wide.description, text -> wide.parser.apply(text).map(Long::intValue));
    }

    public static SettingType<Double> ratios() {
        return parsedBy("a number from 0 to 1", text -> new BigDecimal(text).doubleValue())
                .where(value -> value >= 0 && value <= 1);
    }

    public static SettingType<Boolean> booleans() {
        return oneOf(List.of(true, false));
    }

    /** Each choice is written as its {@code toString}, in any case. */
    public static <T> SettingType<T> oneOf(List<T> choices) {
        return new SettingType<>(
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

    /** For a parser that rejects text by throwing {@link IllegalArgumentException}. */
    public static <T> SettingType<T> parsedBy(String description, Function<String, T> parser) {
        return new SettingType<>(description, text -> {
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
                text -> Arrays.stream(text.split(",", -1))
                        .map(String::strip)
                        .map(element)
                        .toList());
    }

    /** Narrows the type. Its description should already say how. */
    public SettingType<T> where(Predicate<T> rule) {
        return new SettingType<>(description, text -> parser.apply(text).filter(rule));
    }
}
