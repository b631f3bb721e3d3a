package io.keelson.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.keelson.model.CannotRunException;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A start that fails leaves no thread, port or lock behind, so the next one succeeds. */
class ServerTest {
    @TempDir
    Path folder;

    private int clientPort;
    private int peerPort;

    @BeforeEach
    void findPorts() throws IOException {
        try (ServerSocket client = listenOn(0);
                ServerSocket peer = listenOn(0)) {
            clientPort = client.getLocalPort();
            peerPort = peer.getLocalPort();
        }
    }

    @Test
    void aPortInUseIsFoundBeforeAnythingIsWritten() throws IOException {
        try (ServerSocket taken = listenOn(peerPort)) {
            assertFails("pid", "PEER listener on 127.0.0.1:" + taken.getLocalPort() + ": the port is in use");
        }

        assertThat(folder.resolve("data")).doesNotExist();
        assertStartsAndStops();
    }

    @Test
    void aPidFileThatCannotBeWrittenLeavesTheFolderFree() throws IOException {
        assertFails("absent/pid", "Cannot write the process id");

        assertStartsAndStops();
    }

    @Test
    void aMetadataStoreThatCannotBeOpenedLeavesTheFolderFree() throws IOException {
        assertStartsAndStops();
        Path guard = folder.resolve("data/metadata/store/guard");
        byte[] intact = Files.readAllBytes(guard);
        Files.write(guard, new byte[1]);
        assertFails("pid", "is damaged");

        Files.write(guard, intact);

        assertStartsAndStops();
    }

    private void assertFails(String pidFile, String explanation) {
        assertThatThrownBy(() -> start(pidFile).stop())
                .isInstanceOf(CannotRunException.class)
                .hasMessageContaining(explanation);
        assertThat(folder.resolve(pidFile)).doesNotExist();
        await().until(() -> Thread.getAllStackTraces().keySet().stream()
                .noneMatch(thread -> thread.getName().startsWith("keelson-")));
    }

    private void assertStartsAndStops() throws IOException {
        Server server = start("pid");
        try {
            assertThat(folder.resolve("pid"))
                    .hasContent(String.valueOf(ProcessHandle.current().pid()));
        } finally {
            server.stop();
        }
        assertThat(folder.resolve("pid")).doesNotExist();
    }

    private Server start(String pidFile) throws IOException {
        return Server.start(Files.write(
                folder.resolve("node.properties"),
                List.of(
                        "node.id=1",
                        "data.dir=data",
                        "pid.file=" + pidFile,
                        "controller.quorum.voters=1@127.0.0.1:" + peerPort,
                        "listeners=CLIENT://127.0.0.1:%d,PEER://127.0.0.1:%d".formatted(clientPort, peerPort))));
    }

    private static ServerSocket listenOn(int port) throws IOException {
        return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
    }
}
