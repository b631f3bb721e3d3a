package io.keelson.client;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** A holder's limits on each node, by the names that are constants here. */
public record Quota(QuotaHolder holder, Map<String, Long> limits) {
    /** Bytes of batches written each second. */
    public static final String PRODUCER_BYTE_RATE = "producer_byte_rate";

    /** Bytes of batches read each second. */
    public static final String CONSUMER_BYTE_RATE = "consumer_byte_rate";

    /** Requests each second. */
    public static final String REQUEST_RATE = "request_rate";

    /** Connections at once, for a user as a whole. */
    public static final String MAX_CONNECTIONS = "max_connections";

    public Quota {
        limits = Collections.unmodifiableSortedMap(new TreeMap<>(limits));
    }
}
