package io.keelson.kafka.protocol;

import io.keelson.broker.Broker;

/**
 * Who sent one request, and how.
 *
 * @param clientId what the client calls itself, which may be empty or any text at all
 */
public record Caller(Client client, int version, String clientId) {
    public Broker broker() {
        return client.broker();
    }

    /** The cluster as this client may see it now. */
    public Directory directory() {
        Broker broker = broker();
        return new Directory(
                broker.nodeId(), broker.cluster().view(), broker.cluster().topics());
    }
}
