package io.keelson.cli;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.keelson.client.Admin;
import io.keelson.tools.doctor.Doctor;
import io.keelson.tools.doctor.Finding;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Prints what the doctor finds. */
@Command(
        name = "doctor",
        description =
                "Says what is wrong, why, and what mends it. Exits with 1 if it finds an error, and not for a warning.")
final class DoctorCommand implements Callable<Integer> {
    private final Terminal terminal;

    @Option(
            names = "--patience",
            paramLabel = "SECONDS",
            converter = Within.Seconds.class,
            description = "How long a record may stay unread, or a transaction open, before that counts. Default: 300.")
    private @Nullable Integer patienceSeconds;

    @Option(names = "--json", description = "Prints a JSON array.")
    private boolean asJson;

    @Mixin
    private Connection connection = new Connection();

    DoctorCommand(Terminal terminal) {
        this.terminal = terminal;
    }

    @Override
    public Integer call() {
        try (Admin admin = connection.admin(terminal)) {
            List<Finding> findings = Doctor.examine(
                    admin, patienceSeconds == null ? Doctor.DEFAULT_PATIENCE : Duration.ofSeconds(patienceSeconds));
            terminal.print(asJson ? json(findings) : text(findings));
            return findings.stream().anyMatch(finding -> finding.kind().isError()) ? ExitCode.SOFTWARE : ExitCode.OK;
        }
    }

    private static String text(List<Finding> findings) {
        return findings.isEmpty()
                ? "The doctor found nothing wrong."
                : findings.stream()
                        .map(finding -> "%s: %s%n  Why: %s%n  Fix: %s%s"
                                .formatted(
                                        finding.kind().isError() ? "Error" : "Warning",
                                        finding.what(),
                                        finding.why(),
                                        finding.remedy(),
                                        finding.command()
                                                .map(command -> "\n       " + command)
                                                .orElse("")))
                        .collect(Collectors.joining("\n\n"));
    }

    private static String json(List<Finding> findings) {
        ArrayNode json = JsonNodeFactory.instance.arrayNode();
        findings.forEach(finding -> json.addObject()
                .put("kind", finding.kind().name())
                .put("error", finding.kind().isError())
                .put("what", finding.what())
                .put("why", finding.why())
                .put("remedy", finding.remedy())
                .put("command", finding.command().orElse(null)));
        return Json.text(json);
    }
}
