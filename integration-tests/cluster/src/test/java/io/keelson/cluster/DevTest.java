package io.keelson.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.keelson.dev.DevLayout;
import io.keelson.dev.DevNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@Tag("long")
class DevTest {
    @RegisterExtension
    static final Sandbox SANDBOX = new Sandbox();

    private Path folder;
    private DevLayout layout;

    @BeforeEach
    void choosePorts() throws IOException {
        folder = SANDBOX.newFolder("dev");
        layout = DevLayout.onFreePorts(folder, 3);
    }

    @Test
    void reportsADeathStopsANodeThatWasRestartedByHandAndKeepsItsData() throws IOException {
        Run dev = dev("--set", "num.partitions=2").awaitOut("\nCluster ready");
        assertThat(dev.out()).contains(layout.bootstrap());
        client("produce", "orders").feed("kept\n").succeeds();
        assertThat(client("topic", "describe", "orders", "--json").succeeds().out())
                .contains("\"partition\":1");

        ProcessHandle original = processOf(2);
        String[] originalArguments = original.info().arguments().orElseThrow();
        original.destroyForcibly();
        dev.awaitErr("Node 2 was killed");
        assertThat(client("cluster", "health").exitsWith(1).out()).containsAnyOf("Node 2 is down", "no quorum");

        Run restarted = SANDBOX.start("server", folder.getFileName() + "/node-2/node.properties");
        client("cluster", "health", "--wait").succeeds();
        assertThat(processOf(2)).isEqualTo(restarted.handle());
        assertThat(restarted.handle().info().arguments().orElseThrow()).isEqualTo(originalArguments);

        List<ProcessHandle> nodes = List.of(processOf(1), processOf(2), processOf(3));
        dev.terminate().succeeds();
        Sandbox.await("the nodes are gone").until(() -> nodes.stream().noneMatch(ProcessHandle::isAlive));

        dev("--nodes", "1").failsWith("cannot shrink");
        Run again = dev().awaitOut("\nCluster ready");
        assertThat(client("consume", "orders", "--from-beginning", "--until-end")
                        .succeeds()
                        .out())
                .isEqualTo("kept\n");
        dev().failsWith("already running");
        again.terminate().succeeds();
    }

    @Test
    void goesOnWithoutANodeThatWasDecommissioned() throws IOException {
        layout = DevLayout.onFreePorts(folder, 4);
        Run dev = dev("--nodes", "4").awaitOut("\nCluster ready");
        client("node", "decommission", "4", "--wait").succeeds();
        dev.awaitErr("Node 4 has been decommissioned").terminate().succeeds();

        dev().awaitOut("\nCluster ready")
                .awaitErr("Node 4 has been decommissioned")
                .terminate()
                .succeeds();
    }

    @Test
    void aPortInUseIsNamedBeforeAnythingIsWritten() throws IOException {
        int port = layout.nodes().get(2).peerAddress().port();
        try (ServerSocket taken = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            dev().failsWith("port " + taken.getLocalPort(), "--port-offset");
        }
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aNodeThatCannotStartIsReportedInItsOwnWordsAndTheOthersAreStopped() throws IOException {
        Files.writeString(Files.createDirectories(folder.resolve("node-3/data")).resolve("thesis.txt"), "mine");

        dev().failsWith("Node 3 died", "thesis.txt");

        assertThat(layout.nodes()).noneMatch(DevNode::isRunning);
    }

    @Test
    void theLauncherWorksThroughALinkAndPrintsOnlyTheVersion() throws IOException {
        Path link = Files.createSymbolicLink(folder.resolve("a link"), Sandbox.CHECKOUT.resolve("keelson"));

        assertThat(SANDBOX.startProgram(Map.of(), link, "--version").succeeds().out())
                .matches("keelson \\d+\\.\\d+\\.\\d+\\S*\n");
    }

    private Run dev(String... options) {
        int portOffset = layout.nodes().get(0).clientAddress().port() - 7400;
        return SANDBOX.start(
                Stream.concat(Stream.of("dev", "--dir", folder, "--port-offset", portOffset), Stream.of(options))
                        .toArray());
    }

    private Run client(String... words) {
        return SANDBOX.start(Stream.concat(Stream.of(words), Stream.of("--bootstrap", layout.bootstrap()))
                .toArray());
    }

    private ProcessHandle processOf(int id) throws IOException {
        return ProcessHandle.of(Long.parseLong(
                        Files.readString(folder.resolve("node-" + id + "/pid")).strip()))
                .orElseThrow();
    }
}
