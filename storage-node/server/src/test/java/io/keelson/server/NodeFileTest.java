package io.keelson.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.broker.NodeConfig;
import io.keelson.model.CannotRunException;
import io.keelson.settings.Role;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class NodeFileTest {
    private static final String PLAIN = "node.id=7\ndata.dir=data\ncontroller.quorum.voters=7@127.0.0.1:7401\n";

    @TempDir
    Path folder;

    static Stream<String> asEditorsSaveIt() {
        return Stream.of(
                PLAIN,
                "\uFEFF" + PLAIN,
                PLAIN.replace("\n", "\r\n"),
                PLAIN.replace("\n", " \t\n"),
                PLAIN.replace("=", " = "),
                PLAIN.strip(),
                "\uFEFF# A node\r\n\r\n" + PLAIN.replace("\n", " \r\n"));
    }

    @ParameterizedTest
    @MethodSource("asEditorsSaveIt")
    void everySpellingGivesTheSameNode(String text) throws IOException {
        NodeConfig config = NodeFile.read(save(text.getBytes(UTF_8)));

        assertThat(config.nodeId()).isEqualTo(7);
        assertThat(config.dataDir()).isEqualTo(folder.resolve("data"));
        assertThat(config.roles()).contains(Role.CONTROLLER);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "num.partitons=3 | The nearest is num.partitions",
                "num.partitions=three | a whole number from 1 to 10000",
                "node.id= | node.id",
                "data.dir=C:\\users | Write a backslash twice"
            })
    void aWrongLineIsExplained(String line, String explanation) throws IOException {
        assertRefused(save((PLAIN + line).getBytes(UTF_8)), explanation);
    }

    @Test
    void whatIsNoPropertiesFileIsExplained() throws IOException {
        assertRefused(folder.resolve("absent"), "There is no such file");
        assertRefused(folder, "It cannot be read");
        assertRefused(save(new byte[0]), "node.id is not set");
        assertRefused(save(PLAIN.getBytes(StandardCharsets.UTF_16)), "Save it as UTF-8");
        assertRefused(save(new byte[2 << 20]), "It is larger than");
    }

    private Path save(byte[] bytes) throws IOException {
        return Files.write(folder.resolve("node.properties"), bytes);
    }

    private static void assertRefused(Path file, String explanation) {
        assertThatThrownBy(() -> NodeFile.read(file))
                .isInstanceOf(CannotRunException.class)
                .hasMessageContainingAll(file.toString(), explanation);
    }
}
