package io.keelson.compatibility.differential;

import io.keelson.compatibility.differential.Transcript.Difference;
import io.keelson.compatibility.differential.Transcript.Step;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** Holds Keelson's transcript against Kafka's, and the declared differences against both and the manual. */
final class Comparison {
    private static final int SHOWN_PLACES = 3;

    private final String manual;

    /** The places of each mismatch, so that one that repeats in many steps or elements takes one line. */
    private final Map<String, List<String>> places = new LinkedHashMap<>();

    private Comparison(String manual) {
        this.manual = manual.replaceAll("\\s+", " ");
    }

    /** A line for each kind of mismatch. */
    static List<String> of(Transcript kafka, Transcript keelson, String manual) {
        Comparison comparison = new Comparison(manual);
        kafka.steps().forEach((name, step) -> {
            if (keelson.steps().containsKey(name)) {
                comparison.compare(name, step, keelson.steps().get(name));
            } else if (keelson.failure().isEmpty()) {
                comparison.note("only Kafka's side took the step", name);
            }
        });
        keelson.steps().keySet().stream()
                .filter(name ->
                        !kafka.steps().containsKey(name) && kafka.failure().isEmpty())
                .forEach(name -> comparison.note("only Keelson's side took the step", name));

        List<String> lines = comparison.lines();
        kafka.failure().ifPresent(why -> lines.add("on Kafka the scenario threw " + why));
        keelson.failure().ifPresent(why -> lines.add("on Keelson the scenario threw " + why));
        if (lines.isEmpty() && kafka.steps().isEmpty()) {
            lines.add("the scenario compares nothing");
        }
        return lines;
    }

    private void compare(String name, Step kafka, Step keelson) {
        Set<String> paths = new LinkedHashSet<>(kafka.fields().keySet());
        paths.addAll(keelson.fields().keySet());
        paths.removeIf(path ->
                Objects.equals(kafka.fields().get(path), keelson.fields().get(path)));

        Set<String> undeclared = new LinkedHashSet<>(paths);
        for (Difference difference : keelson.differences()) {
            List<String> covered = paths.stream()
                    .filter(path -> Transcript.matches(difference.fields(), path))
                    .toList();
            covered.forEach(undeclared::remove);
            if (covered.isEmpty()) {
                note(
                        "'%s' is declared, but %s does not differ".formatted(difference.phrase(), difference.fields()),
                        name);
            }
            if (!manual.contains(difference.phrase())) {
                note("docs/kafka.md does not say '%s'".formatted(difference.phrase()), name);
            }
        }
        if (kafka.isClosed() != keelson.isClosed() && !undeclared.isEmpty()) {
            note("only " + (kafka.isClosed() ? "Kafka" : "Keelson") + " closed the connection", name);
            return;
        }
        for (String path : undeclared) {
            // An element that one side lacks takes one line, and not one for each of its fields.
            String absent = absentPart(path, kafka.fields().containsKey(path) ? keelson : kafka);
            if (absent.isEmpty()) {
                note(name, path, kafka.fields().get(path), keelson.fields().get(path));
            } else if (kafka.fields().containsKey(path)) {
                note(name, absent, "present", "absent");
            } else {
                note(name, absent, "absent", "present");
            }
        }
    }

    /** The shortest start of the path that names an element which the step lacks, or else nothing. */
    private static String absentPart(String path, Step step) {
        for (int end = path.indexOf(']'); end >= 0; end = path.indexOf(']', end + 1)) {
            String element = path.substring(0, end + 1);
            if (step.fields().keySet().stream().noneMatch(other -> other.startsWith(element))) {
                return element;
            }
        }
        return "";
    }

    private void note(String step, String path, String onKafka, String onKeelson) {
        String field = path.replaceAll("\\[[^]]*](?=.)", "");
        note(
                "%s: Kafka %s, Keelson %s"
                        .formatted(
                                field,
                                Objects.requireNonNullElse(onKafka, "absent"),
                                Objects.requireNonNullElse(onKeelson, "absent")),
                field.equals(path) ? step : step + " " + path);
    }

    private void note(String mismatch, String place) {
        List<String> known = places.computeIfAbsent(mismatch, first -> new ArrayList<>());
        if (!known.contains(place)) {
            known.add(place);
        }
    }

    private List<String> lines() {
        List<String> lines = new ArrayList<>();
        places.forEach((mismatch, all) -> lines.add(mismatch + "  <- "
                + all.stream().limit(SHOWN_PLACES).collect(Collectors.joining("; "))
                + (all.size() > SHOWN_PLACES ? "; and " + (all.size() - SHOWN_PLACES) + " more" : "")));
        return lines;
    }
}
