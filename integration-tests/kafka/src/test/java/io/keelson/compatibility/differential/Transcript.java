package io.keelson.compatibility.differential;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What one side answered in one scenario, step by step. */
final class Transcript {
    static final String CLOSED = "the connection is closed";

    /** A reply, as a value for each path such as {@code topics[orders].partitions[0].errorCode}. */
    record Step(Map<String, String> fields, List<Difference> differences) {
        boolean isClosed() {
            return fields.containsValue(CLOSED);
        }
    }

    /** Some fields of a step that are known to differ, and the words with which the manual says so. */
    record Difference(String phrase, String fields) {}

    private final Map<String, Step> steps = new LinkedHashMap<>();
    private Step last;
    private String failure;

    /** Whether the path goes through these whole segments, in which {@code *} stands for anything. */
    static boolean matches(String fields, String path) {
        String regex = Stream.of(fields.split("\\*", -1)).map(Pattern::quote).collect(Collectors.joining(".*"));
        return path.matches("(?s)(.*\\.)?" + regex + "([.\\[].*)?");
    }

    /** A name for the next step that no earlier one has. */
    String unusedName(String name) {
        String unused = name;
        for (int count = 2; steps.containsKey(unused); count++) {
            unused = name + " #" + count;
        }
        return unused;
    }

    void add(String name, Map<String, String> fields) {
        last = new Step(new LinkedHashMap<>(fields), new ArrayList<>());
        steps.put(name, last);
    }

    Step last() {
        return last;
    }

    Map<String, Step> steps() {
        return steps;
    }

    void breakOff(Throwable cause) {
        failure = String.valueOf(cause).strip().replaceAll("\\s+", " ")
                + Stream.of(cause.getStackTrace())
                        .filter(frame -> frame.getClassName().contains("DifferentialTest"))
                        .map(frame -> " at " + frame.getFileName() + ":" + frame.getLineNumber())
                        .collect(Collectors.joining());
    }

    /** Why the scenario did not reach its end. */
    Optional<String> failure() {
        return Optional.ofNullable(failure);
    }

    @Override
    public String toString() {
        StringBuilder text = new StringBuilder();
        steps.forEach((name, step) -> {
            text.append(name).append('\n');
            step.fields().forEach((path, value) -> text.append("  %s = %s\n".formatted(path, value)));
        });
        return text + failure().orElse("");
    }
}
