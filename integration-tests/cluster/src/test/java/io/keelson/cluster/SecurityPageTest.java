package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.json.JsonMapper;
import io.keelson.dev.DevLayout;
import io.keelson.dev.DevNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Runs the walk-through of docs/security.md as it is written, on free ports. */
@Tag("long")
class SecurityPageTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    @Test
    void theWalkThroughDoesWhatItSays() throws IOException {
        String page = Files.readString(Sandbox.CHECKOUT.resolve("docs/security.md"));
        String walk = page.substring(page.indexOf("## A walk-through"), page.indexOf("## Logging in"));
        Path folder = SANDBOX.newFolder("walk");
        DevNode ports = DevLayout.onFreePorts(folder, 1).nodes().get(0);
        String commands = Pattern.compile("(?s)```sh\n(.*?)```")
                .matcher(walk)
                .results()
                .map(block -> block.group(1))
                .collect(Collectors.joining())
                .replace(":7400", ":" + ports.clientAddress().port())
                .replace(":7401", ":" + ports.peerAddress().port())
                .replace(":9092", ":" + ports.kafkaAddress().port());
        Map<String, String> environment = Map.of(
                "PATH",
                Sandbox.CHECKOUT + ":" + System.getenv("PATH"),
                "KEELSON_BOOTSTRAP",
                ports.clientAddress().toString(),
                "FOLDER",
                folder.toString());

        Run run = SANDBOX.startProgram(
                environment, "bash", "-euc", "cd \"$FOLDER\"; trap 'kill $!; wait' EXIT\n" + commands);
        for (String step :
                List.of("Created topic", "Added", "lacks the right to delete on topic 'orders'", "Deleted user")) {
            run.awaitErr(step);
        }
        run.succeeds();

        assertThat(run.out()).contains("\npaid\n").doesNotContain("payroll");
        List<JsonNode> audit = new JsonMapper()
                .readerFor(JsonNode.class)
                .<JsonNode>readValues(folder.resolve("audit-1.log").toFile())
                .readAll();
        assertThat(audit)
                .map(line -> line.path("event").asText() + " "
                        + line.path("principal").asText() + " "
                        + line.path("action").asText() + line.path("operation").asText())
                .contains(
                        "login User:admin ",
                        "change User:admin alter-user",
                        "change User:admin alter-acl",
                        "change User:admin alter-quota",
                        "access User:ann write",
                        "access User:ann read",
                        "denial User:ann delete");
        for (String secret : List.of("admin.password", "ann.password")) {
            assertThat(audit + run.out() + run.err() + Files.readString(folder.resolve("node.log")))
                    .doesNotContain(Files.readString(folder.resolve(secret)).strip());
        }
    }
}
