package io.keelson.settings;

import io.keelson.model.Address;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** One element of {@code listeners}: {@code NAME://host:port}. */
public record ListenerAddress(Name name, Address address) {
    /** Whom a listener serves. */
    public enum Name {
        /** The SDK and the command line, over gRPC. */
        CLIENT,
        /** Other nodes, over gRPC. */
        PEER,
        /** Kafka's clients and tools. */
        KAFKA,
        /** Browsers, Prometheus and health probes. */
        HTTP
    }

    public static Optional<Address> find(List<ListenerAddress> listeners, Name name) {
        return listeners.stream()
                .filter(listener -> listener.name == name)
                .map(ListenerAddress::address)
                .findFirst();
    }

    static ListenerAddress parse(String text) {
        String[] parts = text.split("://", 2);
        if (parts.length != 2) {
            throw new IllegalArgumentException(text);
        }
        return new ListenerAddress(Name.valueOf(parts[0].toUpperCase(Locale.ROOT)), Address.parse(parts[1]));
    }

    static boolean areDistinct(List<ListenerAddress> listeners) {
        return listeners.stream().map(ListenerAddress::name).distinct().count() == listeners.size();
    }
}
