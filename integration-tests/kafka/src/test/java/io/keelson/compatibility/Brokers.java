package io.keelson.compatibility;

import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.Collectors;

/** Three nodes that speak Kafka's protocol on loopback. */
public interface Brokers {
    List<Integer> IDS = List.of(1, 2, 3);
    String HOST = "127.0.0.1";

    int port(int id);

    default InetSocketAddress address(int id) {
        return new InetSocketAddress(HOST, port(id));
    }

    /** The value for {@code bootstrap.servers}. */
    default String bootstrap() {
        return IDS.stream().map(id -> HOST + ":" + port(id)).collect(Collectors.joining(","));
    }
}
