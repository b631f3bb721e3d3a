package io.keelson.dev;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DevLayoutTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"1, 1", "2, 1", "3, 3", "4, 3", "5, 5", "9, 5"})
    void theFirstOneThreeOrFiveNodesVote(int nodes, int voters) throws IOException {
        assertThat(DevLayout.plan(folder, OptionalInt.of(nodes), 0).voterCount())
                .isEqualTo(voters);
    }

    @Test
    void portsRiseByTenFromTheOffset() throws IOException {
        DevLayout layout = DevLayout.plan(folder, OptionalInt.empty(), 100);

        assertThat(layout.bootstrap()).isEqualTo("127.0.0.1:7500,127.0.0.1:7510,127.0.0.1:7520");
        assertThat(layout.nodes().get(1).peerAddress().port()).isEqualTo(7511);
    }

    @Test
    void aClusterKeepsItsVotersAsItGrowsAndCannotShrink() throws IOException {
        DevLayout first = DevLayout.onFreePorts(folder, 2);
        first.prepare(Map.of(), List.of());
        for (DevNode node : first.nodes()) {
            Files.createDirectory(node.folder().resolve("data"));
        }
        int portOffset = first.nodes().get(0).clientAddress().port() - 7400;

        assertThat(DevLayout.plan(folder, OptionalInt.empty(), portOffset)).isEqualTo(first);
        assertThat(DevLayout.plan(folder, OptionalInt.of(5), portOffset).voterCount())
                .isEqualTo(1);
        assertThatThrownBy(() -> DevLayout.plan(folder, OptionalInt.of(1), portOffset))
                .hasMessageContaining("cannot shrink to 1", "--dir");
    }

    @ParameterizedTest
    @CsvSource({
        "num.partition, The nearest is num.partitions",
        "log.segment.bytes, from 1024",
        "node.id, dev chooses it"
    })
    void aWrongSettingIsRefusedBeforeAnythingIsWritten(String name, String remedy) throws IOException {
        DevLayout layout = DevLayout.onFreePorts(folder, 1);

        assertThatThrownBy(() -> layout.prepare(Map.of(name, "2"), List.of())).hasMessageContaining(remedy);
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aPidFileThatNamesAnotherProcessIsNotBelieved() throws IOException {
        DevNode node = DevNode.in(folder, 1, 0);
        Files.writeString(
                Files.createDirectory(node.folder()).resolve("pid"),
                ProcessHandle.current().pid() + "\n");

        assertThat(node.findProcess()).isEmpty();
    }

    @Test
    void theCommandThatBringsANodeBackCanBePastedIntoAShell() {
        assertThat(DevNode.in(Path.of(".keelson"), 2, 0).startCommand())
                .isEqualTo("keelson server .keelson/node-2/node.properties");
        assertThat(DevNode.in(Path.of("Ann's data"), 2, 0).startCommand())
                .isEqualTo("keelson server 'Ann'\\''s data/node-2/node.properties'");
    }
}
