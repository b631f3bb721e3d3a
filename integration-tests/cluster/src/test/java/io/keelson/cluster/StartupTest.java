package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.model.Address;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.CRC32C;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What a node, or a command, does when it cannot get going. */
class StartupTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private Cluster cluster;
    private Path data;

    @BeforeEach
    void configureOneNode() throws IOException {
        cluster = Cluster.configure(SANDBOX, 1, Map.of());
        data = cluster.node(1).folder().resolve("data");
    }

    @AfterEach
    void stopNode() {
        cluster.close();
    }

    @Test
    void aMistypedSettingGetsTheNearestName() throws IOException {
        cluster.set(1, "log.segment.byte", "4096");

        cluster.start(1).failsWith("'log.segment.byte'", "log.segment.bytes");
        assertThat(data).doesNotExist();
    }

    @Test
    void aMissingPropertiesFileIsNamed() {
        SANDBOX.start("server", "absent.properties").failsWith("absent.properties");
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aPathThatTheLocaleCannotSpellIsNamed() throws IOException {
        Path file = cluster.node(1).propertiesFile();
        Files.writeString(file, "\ndata.dir=données\n", StandardOpenOption.APPEND);

        SANDBOX.start(Map.of("LC_ALL", "xx_XX.UTF-8"), "server", file).failsWith("data.dir", "UTF-8 locale");
    }

    @Test
    void aPortInUseIsNamed() throws IOException {
        int port = cluster.node(1).clientAddress().port();
        try (ServerSocket taken = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            cluster.start(1).failsWith(Integer.toString(taken.getLocalPort()), "in use");
        }
        assertThat(data).doesNotExist();
    }

    @Test
    void aFolderOfOtherFilesIsLeftAlone() throws IOException {
        Files.writeString(Files.createDirectory(data).resolve("thesis.txt"), "mine");

        cluster.start(1).failsWith("thesis.txt", "data.dir");
        assertThat(data.toFile().list()).containsExactly("thesis.txt");
    }

    @Test
    void aFolderThatIsLockedOrAnotherNodesOrOfANewerFormatIsRefused() throws IOException {
        cluster.startAll();
        try (Cluster intruder = Cluster.configure(SANDBOX, 1, Map.of())) {
            intruder.set(1, "data.dir", data.toString());
            intruder.start(1).failsWith("in use by another process");

            cluster.kill(1);
            intruder.set(1, "node.id", "7");
            intruder.set(1, "controller.quorum.voters", "7@" + intruder.node(1).peerAddress());
            intruder.start(1).failsWith("belongs to node 1, but node.id is 7");
        }

        raiseFormatVersion(data.resolve("identity"));
        cluster.start(1).failsWith("newer format");
    }

    @Test
    void propertiesMayHaveAByteOrderMarkCrlfAndTrailingSpaces() throws IOException {
        Path file = cluster.node(1).propertiesFile();
        String lines = Files.readAllLines(file).stream()
                .filter(line -> !line.startsWith("#"))
                .collect(Collectors.joining(" \t \r\n"));
        Files.writeString(file, Character.toString(0xFEFF) + lines + " ");

        cluster.startAll();

        assertThat(data.resolve("identity")).exists();
    }

    @Test
    void everyClientCommandNamesAClusterThatItCannotReach() throws IOException {
        // Bound but not listening: the port refuses connections, and nothing else can take it.
        try (Socket reserved = new Socket()) {
            Address address = cluster.node(1).clientAddress();
            reserved.bind(new InetSocketAddress(address.host(), address.port()));

            List<Run> commands = Stream.of("topic list", "topic create t", "produce t", "consume t", "cluster health")
                    .map(cluster::keelson)
                    .toList();

            commands.forEach(command ->
                    assertThat(command.failsWith(address.toString()).out()).isEmpty());
        }
    }

    /** The file is a magic number, a version, its content and a checksum of all three. */
    private static void raiseFormatVersion(Path file) throws IOException {
        ByteBuffer bytes = ByteBuffer.wrap(Files.readAllBytes(file));
        bytes.putInt(Integer.BYTES, bytes.getInt(Integer.BYTES) + 1);
        CRC32C checksum = new CRC32C();
        checksum.update(bytes.array(), 0, bytes.limit() - Integer.BYTES);
        Files.write(
                file,
                bytes.putInt(bytes.limit() - Integer.BYTES, (int) checksum.getValue())
                        .array());
    }
}
