package io.keelson.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.keelson.model.Address;
import io.keelson.model.RefusedException;
import io.keelson.settings.ListenerAddress;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Role;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NodeConfigTest {
    @Test
    void aVoterHasBothRolesAndAnyOtherNodeStores() {
        assertThat(configWith("node.id=1").roles()).containsExactly(Role.STORAGE, Role.CONTROLLER);
        assertThat(configWith("node.id=2 listeners=CLIENT://127.0.0.1:7410,PEER://127.0.0.1:7411")
                        .roles())
                .containsExactly(Role.STORAGE);
    }

    @Test
    void relativePathsStartAtTheBaseFolder() {
        NodeConfig config = configWith("pid.file=/run/pid");

        assertThat(config.dataDir()).isEqualTo(Path.of("/base/data"));
        assertThat(config.pidFile()).contains(Path.of("/run/pid"));
    }

    @Test
    void aListenerMayBindEverywhereIfAnAddressIsAdvertised() {
        NodeConfig config = configWith(
                "listeners=CLIENT://0.0.0.0:7400,PEER://127.0.0.1:7401 advertised.listeners=CLIENT://one:80");

        assertThat(config.advertised(ListenerAddress.Name.CLIENT)).isEqualTo(new Address("one", 80));
        assertThat(config.advertised(ListenerAddress.Name.PEER)).isEqualTo(new Address("127.0.0.1", 7401));
    }

    @Test
    void theKafkaListenerIsOnUnlessItIsLeftOutOrSwitchedOff() {
        assertThat(Stream.of("node.id=1", "kafka.listener.enable=false", "listeners=CLIENT://one:7400,PEER://one:7401")
                        .map(settings -> configWith(settings).listens(ListenerAddress.Name.KAFKA)))
                .containsExactly(true, false, false);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "listeners=CLIENT://one:7400 | has no PEER listener",
                "listeners=CLIENT://one:7400,PEER://one:7401,KAFKA://one:7400 | puts CLIENT and KAFKA at the same",
                "listeners=CLIENT://one:7400,PEER://one:7401,KAFKA://0.0.0.0:9092 | the address of the KAFKA listener",
                "listeners=CLIENT://0.0.0.0:7400,PEER://one:7401 | Nobody can connect to 0.0.0.0:7400",
                "listeners=CLIENT://[::0]:7400,PEER://one:7401 | Nobody can connect to [::0]:7400",
                "listeners=CLIENT://one:7401,PEER://one:7401 | a port of its own",
                "controller.quorum.voters=1@0.0.0.0:7401 | Nobody can connect to 0.0.0.0:7401",
                "controller.quorum.voters=1@127.0.0.1:7400 | Make the ports agree",
                "controller.quorum.voters=1@one:7401,2@two:7401,3@three:7401 | Set listeners",
                "process.roles=storage | lacks the controller role",
                "node.id=2 | puts node 1 at 127.0.0.1:7401",
                "data.dir=~/data | Write the bare path",
                "data.dir=\"data\" | Write the bare path",
                "pid.file=$HOME/pid | Write the bare path"
            })
    void aMistakeIsExplained(String settings, String explanation) {
        assertThatThrownBy(() -> configWith(settings))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(explanation);
    }

    private static NodeConfig configWith(String settings) {
        Map<String, String> given = new TreeMap<>(
                Map.of("node.id", "1", "data.dir", "data", "controller.quorum.voters", "1@127.0.0.1:7401"));
        Stream.of(settings.split(" ")).map(line -> line.split("=", 2)).forEach(pair -> given.put(pair[0], pair[1]));
        return new NodeConfig(NodeSettings.CATALOG.parse(given), Path.of("/base"));
    }
}
