package io.keelson.dev;

import io.keelson.model.Address;
import io.keelson.model.CannotRunException;
import io.keelson.settings.NodeSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Collectors;

/**
 * One node's place in a dev cluster: its folder and its ports.
 *
 * @param id counts from 1
 * @param peerAddress where other nodes dial it
 * @param peerListener where it listens for them, which differs only behind a proxy
 */
public record DevNode(
        int id, Path folder, Address clientAddress, Address kafkaAddress, Address peerAddress, Address peerListener) {
    static final String FOLDER_PREFIX = "node-";
    static final String PROPERTIES_FILE = "node.properties";
    static final String DATA_FOLDER = "data";

    private static final String PID_FILE = "pid";
    private static final String HOST = "127.0.0.1";
    private static final int FIRST_PORT = 7400;
    private static final int FIRST_KAFKA_PORT = 9092;
    private static final int PORTS_PER_NODE = 10;
    private static final int HIDDEN_PORT = PORTS_PER_NODE - 1;

    static DevNode in(Path clusterFolder, int id, int portOffset) {
        int port = FIRST_PORT + PORTS_PER_NODE * (id - 1) + portOffset;
        Address peers = new Address(HOST, port + 1);
        Address kafka = new Address(HOST, FIRST_KAFKA_PORT + (id - 1) + portOffset);
        return new DevNode(id, clusterFolder.resolve(FOLDER_PREFIX + id), new Address(HOST, port), kafka, peers, peers);
    }

    DevNode behindProxy() {
        return new DevNode(
                id,
                folder,
                clientAddress,
                kafkaAddress,
                peerAddress,
                new Address(HOST, clientAddress.port() + HIDDEN_PORT));
    }

    /** Starts the node exactly as a user would, so that it has the same JVM options when a user does. */
    public Process launch(Path launcher) throws IOException {
        ProcessBuilder command = new ProcessBuilder(
                        launcher.toString(), "server", propertiesFile().toString())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.appendTo(logFile().toFile()));
        command.environment().put("KEELSON_NO_BUILD", "1");
        command.environment().remove("KEELSON_JAVA_OPTS");
        return command.start();
    }

    /** What the pid file says. A node writes it once it serves its ports. */
    public OptionalLong recordedPid() {
        try {
            return OptionalLong.of(
                    Long.parseLong(Files.readString(folder.resolve(PID_FILE)).strip()));
        } catch (IOException | NumberFormatException none) {
            return OptionalLong.empty();
        }
    }

    public Address httpAddress() {
        return new Address(HOST, clientAddress.port() + 2);
    }

    public Path dataFolder() {
        return folder.resolve(DATA_FOLDER);
    }

    public Path propertiesFile() {
        return folder.resolve(PROPERTIES_FILE);
    }

    public Path logFile() {
        return folder.resolve("node.log");
    }

    public boolean isRunning() {
        return findProcess().isPresent();
    }

    /** The command that starts it, fit to paste into a shell. */
    String startCommand() {
        String file = propertiesFile().toString();
        return "keelson server " + (file.matches("[\\w./-]+") ? file : "'" + file.replace("'", "'\\''") + "'");
    }

    /** The settings that make it this node of this cluster, which no user may change. */
    Map<String, String> identity(List<DevNode> voters) {
        Map<String, String> settings = new LinkedHashMap<>();
        settings.put(NodeSettings.NODE_ID.name(), Integer.toString(id));
        settings.put(
                NodeSettings.LISTENERS.name(),
                "CLIENT://%s,PEER://%s,KAFKA://%s,HTTP://%s"
                        .formatted(clientAddress, peerListener, kafkaAddress, httpAddress()));
        if (!peerListener.equals(peerAddress)) {
            settings.put(NodeSettings.ADVERTISED_LISTENERS.name(), "PEER://" + peerAddress);
        }
        settings.put(
                NodeSettings.CONTROLLER_QUORUM_VOTERS.name(),
                voters.stream().map(voter -> voter.id + "@" + voter.peerAddress).collect(Collectors.joining(",")));
        settings.put(NodeSettings.DATA_DIR.name(), DATA_FOLDER);
        settings.put(NodeSettings.PID_FILE.name(), PID_FILE);
        return settings;
    }

    /** The process that runs this node, whoever started it. A pid file outlives its process, so it proves nothing. */
    Optional<ProcessHandle> findProcess() {
        try {
            List<String> ending = List.of(
                    "server", folder.toRealPath().resolve(PROPERTIES_FILE).toString());
            return recordedPid().stream()
                    .boxed()
                    .findFirst()
                    .flatMap(ProcessHandle::of)
                    .filter(process -> process.info()
                            .arguments()
                            .filter(arguments -> Collections.indexOfSubList(List.of(arguments), ending) >= 0)
                            .isPresent());
        } catch (IOException notRunning) {
            return Optional.empty();
        }
    }

    void requireFreePorts(boolean servesKafka) {
        List<Address> addresses = new ArrayList<>(List.of(clientAddress, peerAddress, peerListener, httpAddress()));
        if (servesKafka) {
            addresses.add(kafkaAddress);
        }
        for (Address address : addresses) {
            try (ServerSocket probe = new ServerSocket()) {
                probe.bind(new InetSocketAddress(address.host(), address.port()));
            } catch (IOException cause) {
                throw new CannotRunException(
                        ("Cannot start: node %d needs port %d, which is in use or forbidden (%s). Stop what holds"
                                        + " it, or move the cluster with --port-offset, such as --port-offset 1000.")
                                .formatted(id, address.port(), cause.getMessage()),
                        cause);
            }
        }
    }
}
