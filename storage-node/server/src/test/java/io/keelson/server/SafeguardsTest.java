package io.keelson.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.broker.NodeConfig;
import io.keelson.settings.NodeSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class SafeguardsTest {
    @TempDir
    Path folder;

    @Test
    void aFullAuditLogIsSetAsideAndOnlyTheLatestAreKept() throws IOException {
        Path path = folder.resolve("audit.log");
        for (int run = 0; run < 12; run++) {
            try (AuditFile file = new AuditFile(path, 1, 1)) {
                file.append("line " + run, true);
            }
        }

        assertThat(folder.toFile().list()).hasSize(10);
        assertThat(path).hasContent("line 11");
        assertThat(folder.resolve("audit.log.9")).hasContent("line 2");
    }

    @Test
    void aListenerThatAdmitsAnyoneStaysOnLoopbackUnlessThatIsAllowed() {
        Map<String, String> settings = new HashMap<>(Map.of(
                "node.id",
                "1",
                "data.dir",
                "data",
                "controller.quorum.voters",
                "1@192.0.2.1:2",
                "listeners",
                "CLIENT://192.0.2.1:1,PEER://192.0.2.1:2,KAFKA://127.0.0.1:3"));
        Runnable check = () -> new Safeguards(new NodeConfig(NodeSettings.CATALOG.parse(settings), folder), folder)
                .requireNoOpenDoor();
        assertThatThrownBy(check::run)
                .hasMessageContainingAll(
                        "CLIENT://192.0.2.1:1 and PEER", "keelson tls init", "allow.unauthenticated.listeners=true");

        settings.put("listener.security.protocol.map", "CLIENT:SSL,PEER:SSL");
        assertThatThrownBy(check::run).hasMessageContaining("through CLIENT://192.0.2.1:1, which");

        settings.put("listener.security.protocol.map", "CLIENT:SASL_SSL,PEER:SSL");
        check.run();
        settings.remove("listener.security.protocol.map");
        settings.put("allow.unauthenticated.listeners", "true");
        check.run();
    }
}
