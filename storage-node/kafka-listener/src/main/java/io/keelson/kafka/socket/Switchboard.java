package io.keelson.kafka.socket;

import com.codahale.metrics.Counter;
import com.codahale.metrics.MetricRegistry;
import io.keelson.broker.Station;
import io.keelson.kafka.protocol.Api;
import io.keelson.model.Limits;
import io.keelson.settings.ListenerAddress;
import io.keelson.settings.NodeSettings;
import io.keelson.settings.Settings;
import io.keelson.settings.TlsSettings;
import io.netty.channel.Channel;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The Kafka connections of one data loop, and the limits that they share. Owned by that loop. */
public final class Switchboard {
    private static final Logger LOG = LoggerFactory.getLogger(Switchboard.class);
    private static final long PATROL_MILLIS = 1000;
    private static final long ARRIVING_BYTES = 32 << 20;
    private static final long WAITING_BYTES = 32 << 20;
    private static final long SMALL_REQUEST_BYTES = 16 << 10;
    private static final long STRANGER_BYTES = 4L * Limits.MAX_LOGIN_BYTES;
    private static final int MAX_LINES_PER_PATROL = 20;

    final Station station;
    final Map<Integer, Api<?, ?>> apis;
    final Arrivals arrivals;
    final int maxFrameBytes;
    final long strangerBytes;
    final long maxIdleMillis;

    private final int maxConnections;
    private final long maxWaitingBytes;
    private final Counter nodeWideConnections;
    private final Counter hangUps;
    private final Counter faults;
    private final Set<Connection> connections = new LinkedHashSet<>();
    private long waitingBytes;
    private int lines;
    private boolean isPatrolling;

    /** @param loops how many share the node's memory */
    public Switchboard(
            Station station, Map<Integer, Api<?, ?>> apis, Settings settings, int loops, MetricRegistry metrics) {
        this.station = station;
        this.strangerBytes =
                TlsSettings.protocolOf(ListenerAddress.Name.KAFKA, settings).hasLogins()
                        ? STRANGER_BYTES
                        : Long.MAX_VALUE;
        this.apis = apis;
        this.arrivals = new Arrivals(station.loop(), ARRIVING_BYTES / loops);
        this.maxFrameBytes = settings.get(NodeSettings.SOCKET_REQUEST_MAX_BYTES);
        this.maxIdleMillis = settings.get(NodeSettings.CONNECTIONS_MAX_IDLE_MS);
        this.maxConnections = settings.get(NodeSettings.MAX_CONNECTIONS);
        this.maxWaitingBytes = WAITING_BYTES / loops;
        this.nodeWideConnections = metrics.counter("kafka.connections");
        this.faults = metrics.counter("kafka.faults");
        this.hangUps = metrics.counter("kafka.connections.dropped");
    }

    public void accept(Channel socket) {
        Connection connection = new Connection(this, socket);
        socket.pipeline().addLast(connection);
        connections.add(connection);
        nodeWideConnections.inc();
        if (!isPatrolling) {
            patrol();
        }
        if (nodeWideConnections.getCount() > maxConnections) {
            connection.hangUp("The node already serves %d. Close some clients, or raise max.connections."
                    .formatted(maxConnections));
        }
    }

    void onClosed(Connection connection) {
        connections.remove(connection);
        nodeWideConnections.dec();
        arrivals.update(connection, 0);
    }

    /**
     * Counts a request other than a write, until {@link #letGo}. Some wait for minutes, so when there is no room for a
     * large one, the heaviest of them all has to go.
     *
     * @throws BadRequestException if that is this one
     */
    void hold(long weightBytes) {
        if (weightBytes > SMALL_REQUEST_BYTES && waitingBytes >= maxWaitingBytes) {
            String cause = "The node holds as many large requests as it may, and this was the largest. Name fewer"
                    + " partitions at a time.";
            connections.stream()
                    .max(Comparator.comparingLong(Connection::waitingBytes))
                    .filter(heaviest -> heaviest.waitingBytes() > weightBytes && waitingBytes < 2 * maxWaitingBytes)
                    .orElseThrow(() -> new BadRequestException("%s", cause))
                    .hangUp(cause);
        }
        waitingBytes += weightBytes;
    }

    /** The same for what is only kept to save work, which gets half of the room. */
    boolean keep(long bytes) {
        boolean fits = waitingBytes + bytes <= maxWaitingBytes / 2;
        waitingBytes += fits ? bytes : 0;
        return fits;
    }

    void letGo(long weightBytes) {
        waitingBytes -= weightBytes;
    }

    /** A client that reconnects in a loop must not fill the disk with these. */
    void reportHangUp(String client, String cause) {
        hangUps.inc();
        if (++lines <= MAX_LINES_PER_PATROL) {
            LOG.warn("Closed the Kafka connection of {}. {}", client, cause);
        }
    }

    void reportFault(String client, Throwable fault) {
        faults.inc();
        if (++lines <= MAX_LINES_PER_PATROL) {
            LOG.error("Closed the Kafka connection of {}, on a fault in the listener.", client, fault);
        }
    }

    private void patrol() {
        if (lines > MAX_LINES_PER_PATROL) {
            LOG.warn("Closed {} more Kafka connections in the same second.", lines - MAX_LINES_PER_PATROL);
        }
        lines = 0;
        List.copyOf(connections).forEach(Connection::inspect);
        isPatrolling = !connections.isEmpty();
        if (isPatrolling) {
            station.loop().schedule(PATROL_MILLIS, this::patrol);
        }
    }
}
