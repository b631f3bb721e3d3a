package io.keelson.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.cluster.Sandbox;
import io.keelson.console.metrics.Meaning;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

class MetricsPageTest {
    private static final String TABLE_HEAD = "| In Prometheus | Labels | Type | Meaning |";

    @Test
    void thePageListsEveryMetric() throws IOException {
        Path page = Sandbox.CHECKOUT.resolve("docs/metrics.md");
        String text = Files.readString(page);
        String expected = text.substring(0, text.indexOf(TABLE_HEAD))
                + Meaning.all().stream()
                        .map(each -> "| `%s` | %s | %s | %s |\n"
                                .formatted(
                                        each.prometheusName(),
                                        String.join(", ", each.allLabels()),
                                        each.type().name().toLowerCase(Locale.ROOT),
                                        each.help()))
                        .collect(Collectors.joining("", TABLE_HEAD + "\n|---|---|---|---|\n", ""));
        if (Boolean.getBoolean("regenerate")) {
            Files.writeString(page, expected);
        }
        assertThat(Files.readString(page))
                .withFailMessage("docs/metrics.md is stale. Run this test with -Dregenerate.")
                .isEqualTo(expected);
    }

    @Test
    void everyAlertHasARunbookAndATest() throws IOException {
        String alerts = Files.readString(Sandbox.CHECKOUT.resolve("deploy/monitoring/alerts.yml"));
        List<String> anchors = Files.readAllLines(Sandbox.CHECKOUT.resolve("docs/monitoring.md")).stream()
                .filter(line -> line.startsWith("### "))
                .map(line -> line.substring(4).toLowerCase(Locale.ROOT).replace(' ', '-'))
                .toList();
        List<String> names = found("alert: (\\w+)", alerts);

        assertThat(found("runbook: docs/monitoring.md#(\\S+)", alerts))
                .isNotEmpty()
                .hasSameSizeAs(names)
                .isSubsetOf(anchors);
        assertThat(found(
                        "(?m)- alertname: (\\w+)$",
                        Files.readString(Sandbox.CHECKOUT.resolve("deploy/monitoring/alerts.test.yml"))))
                .isEqualTo(names);
    }

    static List<String> found(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(each -> each.group(1))
                .toList();
    }
}
