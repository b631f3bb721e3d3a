package io.keelson.kafka.protocol;

import io.keelson.broker.Broker;

/**
 * Who sent one request, and how.
 *
 * @param clientId what the client calls itself, which may be empty or any text at all
 */
public record Caller(Broker broker, Client client, int version, String clientId) {
    /** The cluster as this node sees it now. */
    public Directory directory() {
        return new Directory(broker.nodeId(), broker.cluster().view());
    }
}
